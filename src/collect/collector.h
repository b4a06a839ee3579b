/* The collector as the layers above see it: it decides, at each visit to the heap, whether to
 * sweep, start a cycle or assist one. Everything here needs the heap lock. */
#ifndef SRC_COLLECT_COLLECTOR_H
#define SRC_COLLECT_COLLECTOR_H

#include "gc/gc.h"
#include "src/base/basics.h"

void collector_start(void);

/* Call it before claiming about `bytes` from the heap. It may collect. */
void collector_make_way(size_t bytes);

/* A full cycle, swept to the end. False if none was completed. `should_stop` may be NULL. */
bool collector_collect(GC_stop_func should_stop);

/* A minor cycle in one pause, or a full one if that cannot be had. */
void collector_collect_young(void);

/* A short step of a cycle. One is started if it is nearly due, or if `start` is set. Returns
 * whether a cycle is still under way. */
bool collector_step(bool start);

/* Ends any cycle and any sweep, so that marks and statistics are exact. */
void collector_settle(void);

/* Ends the sweep alone. */
void collector_finish_sweep(void);

/* Call it when a limit or a knob has changed. */
void collector_replan(void);

/* No collection is due until the heap holds this much. */
void collector_raise_least_heap(size_t bytes);

/* Memory outside the heap that should count towards the next collection. */
void collector_count_external(ptrdiff_t bytes);

/* Whether writes can be tracked. It asks the system if need be. */
bool collector_can_track(void);

void collector_after_fork(void);

/* The heap's running totals when the last cycle ended. */
struct collector_baseline {
    size_t claimed_bytes;
    size_t freed_bytes;
    size_t swept_bytes;
};

INTERNAL struct collector_baseline collector_baseline;

#endif
