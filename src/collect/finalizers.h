/* Finalizers. An unreachable object with one is queued, with all that it points to kept alive,
 * unless another such object must be finalized first. Everything here needs the heap lock. */
#ifndef SRC_COLLECT_FINALIZERS_H
#define SRC_COLLECT_FINALIZERS_H

#include "src/collect/finalizer_queue.h"
#include "src/mark/scanner.h"

enum finalizer_order {
    ORDER_NORMAL,      /* what it points to waits for it */
    ORDER_IGNORE_SELF, /* the same, but it may point to itself */
    ORDER_NONE,        /* nothing waits for it */
    ORDER_UNREACHABLE, /* as normal, and it waits even for objects with ORDER_NONE */
};

/* Sets or removes an object's finalizer, and reports the one before. False when out of memory. */
bool finalizers_register(uintptr_t object, struct finalizer finalizer, enum finalizer_order order,
                         struct finalizer *old);

size_t finalizers_count(void);
size_t finalizers_bytes(void);

/* Queues every finalizer, reachable or not. Returns whether there were any. */
bool finalizers_queue_all(void);

/* Visits each object that has one. */
void finalizers_each(void (*visit)(uintptr_t object, void *context), void *context);

/* The steps of a cycle, in order. */
void finalizers_reopen(void);
bool finalizers_examine(size_t count);
void finalizers_mark_data(void);
void finalizers_queue_dead(void);
void finalizers_warn_of_cycles(void); /* with the world running again */

/* For GC_VERIFY: shows the scanner all that the table must have kept alive. */
void finalizers_show_survivors(struct scanner *scanner);

#endif
