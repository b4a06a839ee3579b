/* os_tracking_take_written, where the system has no call that does it safely in one. */
#ifndef OS_GENERIC_RUN_BY_RUN_H
#define OS_GENERIC_RUN_BY_RUN_H

#include "os/tracking.h"

struct taker {
    range_visitor *visit;
    void *context;
};

static inline void protect_and_visit(struct range run, void *context)
{
    const struct taker *taker = context;
    os_tracking_protect(run);
    taker->visit(run, taker->context);
}

static inline void take_written_run_by_run(struct range range, range_visitor *visit, void *context)
{
    os_tracking_each_written(range, protect_and_visit, &(struct taker){visit, context});
}

#endif
