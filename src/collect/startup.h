/* Starting the collector, in a new process and in the child of a fork. */
#ifndef SRC_COLLECT_STARTUP_H
#define SRC_COLLECT_STARTUP_H

#include "src/thread/thread.h"

INTERNAL volatile unsigned startup_is_done;

void startup_run(void);

/* Any entry point may be the first. The collector may fail to get any memory; it then stays
 * unstarted, and every allocation fails. */
static inline bool startup_ensure(void)
{
    if (UNLIKELY(!AO_int_load_acquire(&startup_is_done)))
        startup_run();
    return AO_int_load_acquire(&startup_is_done);
}

/* Starts the collector and registers the calling thread, as needed. NULL when out of memory. */
static inline struct thread *startup_attach(void)
{
    struct thread *self = thread_self();
    if (LIKELY(self != NULL))
        return self;
    return startup_ensure() ? thread_attach() : NULL;
}

/* Applies GC_all_interior_pointers. Hold the heap lock, with no cycle under way. */
void startup_apply_pointer_rule(void);

#endif
