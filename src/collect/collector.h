/* The collector as the layers above see it: it decides, at each visit to the heap, whether to
 * sweep, start a cycle or assist one. Everything here needs the heap lock. */
#ifndef SRC_COLLECT_COLLECTOR_H
#define SRC_COLLECT_COLLECTOR_H

#include "gc/gc.h"
#include "src/collect/limits.h"
#include "src/collect/planning.h"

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

void collector_after_fork(void);

#endif
