/* What the program has told the collector: its callbacks, and the knobs that libgc does not export
 * as variables. The exported ones are declared in gc.h. A callback may be NULL unless it says. */
#ifndef SRC_BASE_CLIENT_H
#define SRC_BASE_CLIENT_H

#include "gc/gc.h"
#include "gc/gc_mark.h"
#include "src/base/basics.h"

struct client {
    GC_warn_proc warn; /* never NULL */
    GC_stop_func should_stop;
    GC_start_callback_proc on_start;
    GC_on_collection_event_proc on_event;
    GC_on_thread_event_proc on_thread_event;
    GC_has_static_roots_func has_static_roots;
    GC_await_finalize_proc on_finalizable;
    bool automatic_collection_off;
    bool executable_pages;
    bool unmap_on_collect;
    size_t least_allowance;      /* allocate at least this much between collections */
    unsigned long time_limit_ns; /* beyond GC_time_limit's milliseconds */
};

INTERNAL struct client client;

GC_API GC_abort_func GC_on_abort;

/* The values of GC_oom_fn and GC_push_other_roots until the program sets its own. */
void *client_no_memory(size_t size);
void client_no_other_roots(void);

static inline void client_tell(GC_EventType event)
{
    if (client.on_event != NULL)
        client.on_event(event);
}

#endif
