/* A search of memory that Windows, libgcc and winpthreads keep on the process's heap. Their layouts
 * are private, and a thread may be stopped as it builds or frees them. So every address is checked
 * before it is read, and a mistake only scans too much. */
#ifndef OS_WINDOWS_LOCALS_H
#define OS_WINDOWS_LOCALS_H

#include "os/thread.h"
#include "os/windows/system.h"

enum { LOWEST_ADDRESS = 1 << 16 };

struct locals_walk {
    range_visitor *visit;
    void *context;
    const struct os_thread *thread;
    struct range registers, innermost_frames; /* empty for the calling thread */
    struct range known_heap;                  /* the last that may_be_heap found */
    bool may_move_variables;
    bool unsettled; /* the list of images once made no sense */
};

/* Whether malloc could have given out these bytes. If so, they can be read. */
bool may_be_heap(struct locals_walk *walk, uintptr_t start, size_t bytes);

void visit_if_heap(struct locals_walk *walk, uintptr_t start, size_t bytes);

/* Visits the slots of FlsAlloc, given what a thread or an idle fiber holds for them. */
void visit_fls(struct locals_walk *walk, uintptr_t address);

/* Visits the pthread keys or the _Thread_local variables that a slot of TlsAlloc may lead to. */
void mingw_follow_slot(struct locals_walk *walk, uintptr_t value);

/* Visits the variables that no slot leads to, because libgcc is moving their table. */
void mingw_visit_moving_variables(struct locals_walk *walk);

#endif
