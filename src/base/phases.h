/* What the collector spends its time on, for a timeline. Unobserved, a phase costs two tests. */
#ifndef SRC_BASE_PHASES_H
#define SRC_BASE_PHASES_H

#include "os/sync.h"
#include "src/base/basics.h"

enum phase {
    PHASE_CYCLE, /* it may end on another thread than it began on */
    PHASE_PAUSE,
    PHASE_STOP,
    PHASE_ROOTS,
    PHASE_MARK,
    PHASE_CONCLUDE,
    PHASE_SWEEP,
    PHASE_VISIT, /* a visit to the heap, which is not timed */
};

/* NULL, or called as a phase ends: under the heap lock, or by a helper that is busy marking. */
INTERNAL void (*phase_observer)(enum phase phase, uint64_t start);

static inline uint64_t phase_begin(void)
{
    return UNLIKELY(phase_observer != NULL) ? os_now() : 0;
}

static inline void phase_end(enum phase phase, uint64_t start)
{
    if (UNLIKELY(phase_observer != NULL))
        phase_observer(phase, start);
}

#endif
