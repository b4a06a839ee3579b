/* The finalizers that are ready to run, and running them. Until then their objects are roots. */
#ifndef SRC_COLLECT_FINALIZER_QUEUE_H
#define SRC_COLLECT_FINALIZER_QUEUE_H

#include "gc/gc.h"
#include "src/base/basics.h"

struct finalizer {
    GC_finalization_proc procedure; /* NULL for none */
    void *data;
};

struct ready_finalizer {
    void *object;
    struct finalizer finalizer;
};

/* These need the heap lock. */

void finalizer_queue_start(void);

/* False when out of memory. */
bool finalizer_queue_add(struct ready_finalizer ready);

size_t finalizer_queue_length(void);

/* The object that has waited longest is at index 0. */
uintptr_t finalizer_queue_object(size_t index);

/* The program's notifier is told once after each cycle. */
void finalizer_queue_note_cycle(void);

/* These need no lock, and the last two must be called without it. */

bool finalizers_are_ready(void);
int finalizers_run(void);

/* Runs them, or tells the notifier if the program runs them itself. */
void finalizers_attend(void);

#endif
