/* One collection, from clearing the marks to the start of the sweep. There are three schedules:
 *
 *   full        clear the marks, then one pause
 *   minor       keep the marks, then one pause
 *   concurrent  clear the marks, protect the heap, and take the roots in a short pause
 *
 * A cycle whose pause runs out of time goes on in the background: trace, rescan written pages until
 * few remain, and pause again. A full one is from then on a concurrent one. Helpers only mark.
 * Every other step, and so every pause and every callback, happens on a thread of the program's,
 * inside one of its calls.
 *
 * Everything here needs the heap lock. */
#ifndef SRC_COLLECT_CYCLE_H
#define SRC_COLLECT_CYCLE_H

#include "gc/gc.h"
#include "src/base/settings.h"

struct cycle_order {
    enum schedule schedule;
    uint64_t pause_budget_ns;
    GC_stop_func should_stop;
    bool may_spare; /* malloc's blocks, if few of them are dead */
};

struct cycle_summary {
    enum schedule schedule;
    bool skipped;
    bool spared;
    unsigned pauses;
    unsigned markers;
    size_t root_bytes;
    size_t work;
    size_t work_on_revived; /* the part of it that was for finalizers' sake */
    uint64_t longest_pause_ns;
    uint64_t cost_ns;
    uint64_t trace_ns;
};

/* For the life of the process. */
struct cycle_totals {
    size_t finished[SCHEDULE_CONCURRENT + 1];
    size_t skipped;
    size_t pauses;
    uint64_t pause_ns;
    uint64_t longest_pause_ns;
    uint64_t major_ns;
};

INTERNAL struct cycle_totals cycle_totals;

/* None is under way. A minor cycle becomes a full one if the marks cannot be trusted. Unless it is
 * full, write tracking has been started. */
void cycle_begin(const struct cycle_order *order);

bool cycle_is_under_way(void);

/* Whether the program writes so fast that the cycle ends only if it assists all that it can. */
bool cycle_holds_back(void);

/* Takes the cycle forward, and marks for `assist_ns` if there is marking to do. OS_FOREVER takes it
 * to its end. */
void cycle_advance(uint64_t assist_ns);

/* Drops a cycle that is under way. Nothing is reclaimed. */
void cycle_abandon(void);

/* The marks have been tampered with, so the next cycle must clear them. */
void cycle_distrust_marks(void);

/* Of the cycle that is under way, or of the last. */
const struct cycle_summary *cycle_summary(void);

#endif
