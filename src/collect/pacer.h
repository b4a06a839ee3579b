/* When to collect, and how. The pacer is arithmetic on what earlier cycles cost, and knows nothing
 * of the heap, so it is tested on simulated programs.
 *
 * A major cycle, full or concurrent, sets a goal: the live data plus an allowance. Minor cycles may
 * put the next major one off, but never raise the goal. */
#ifndef SRC_COLLECT_PACER_H
#define SRC_COLLECT_PACER_H

#include "src/base/settings.h"

/* The longest that a full cycle is planned, or by default allowed, to pause. */
#define INTOLERABLE_PAUSE (50 * MILLISECOND)

/* What the program and the system allow. Sizes are bytes. */
struct pacer_limits {
    size_t least_goal;
    size_t most_goal;
    size_t least_allowance;
    size_t divisor;
    uint64_t longest_pause_ns;
    uint64_t pause_budget_ns; /* in a concurrent cycle */
    bool pauses_first;        /* the program has asked for short pauses, whatever they cost */
    bool can_track;           /* without write tracking, every cycle is full */
    enum schedule forced;
};

struct cycle_report {
    enum schedule schedule;
    size_t allocated; /* net, since the cycle before it ended */
    size_t live_scanned;
    size_t live_unscanned;
    size_t live_among_new; /* the part of live_scanned in spans that were allocated in */
    size_t roots;
    uint64_t program_ns; /* how long the program ran, since the cycle before */
    uint64_t cost_ns;    /* what the cycle took from it: pauses, assists and faults */
    uint64_t trace_ns;   /* what the trace would have taken in a single pause */
    unsigned markers;
    bool fruitless; /* it found too little to reclaim anything */
    bool skipped;   /* it was abandoned, so its live bytes are merely those in use */
};

struct plan {
    enum schedule schedule;
    size_t trigger;           /* start when this many bytes are in use */
    size_t goal;              /* and finish before this many are */
    uint64_t pause_budget_ns; /* after which the trace goes on in the background */
    bool wants_protection;    /* between cycles */
};

/* All zeros is a new one. */
struct pacer {
    size_t live;
    double allocation_rate; /* bytes per nanosecond that the program runs */
    unsigned skipped_streak;

    /* From the last major cycle. */
    size_t major_live;
    size_t scanned;
    size_t unscanned;
    size_t roots;
    size_t allocated_since_major;
    size_t recent_goal; /* an earlier, higher goal, which fades */
    double growth;      /* the share of allocation that stayed live */
    uint64_t major_cost_ns;
    uint64_t major_trace_ns;
    unsigned markers;
    unsigned fruitless_streak;

    /* Minor cycles are tried, judged, and dropped for a growing number of major ones. */
    bool uses_minors;
    unsigned minors_run;
    unsigned strikes;
    unsigned majors_until_trial;
    unsigned trial_gap;
    size_t nursery;
};

void pacer_observe(struct pacer *pacer, const struct pacer_limits *limits,
                   const struct cycle_report *report);

struct plan pacer_plan(const struct pacer *pacer, const struct pacer_limits *limits);

#endif
