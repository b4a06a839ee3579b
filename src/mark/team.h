/* The markers, working together. The lead is whichever thread holds the heap lock; helpers are
 * threads of the collector's own, which start when a heap is worth it and exit when idle. A marker
 * with tasks to spare puts some in the pool whenever another has none.
 *
 * Except where it says, everything here needs the heap lock. */
#ifndef SRC_MARK_TEAM_H
#define SRC_MARK_TEAM_H

#include "src/mark/marker.h"

/* False when out of memory. It may be called again. */
bool team_start(void);

struct marker *team_lead(void);

/* Only a full trace in one pause shows whether helpers pay. Any other uses them regardless. */
void team_begin_trace(bool is_judged);

/* The lead works until no task is left anywhere, and returns true; or until the deadline, when it
 * leaves the rest to the helpers. */
bool team_work_until(uint64_t deadline);

/* The lead finishes its own tasks, and calls no helper. No other tasks may be outstanding. */
void team_work_alone(void);

/* Traces from a large range outside the heap, to the end. */
void team_scan_together(struct range range);

/* Waits for the helpers to put their tasks back, and keeps them out until the lead next works. */
void team_halt(void);

/* Halts, and drops every task. */
void team_abandon(void);

struct effort {
    size_t work;      /* by all markers */
    uint64_t busy_ns; /* the same */
    unsigned markers; /* that could take part */
};

/* Since the trace began. */
struct effort team_effort(void);

/* Lets the team judge whether helpers paid, from a trace that took `wall_ns` in one piece. */
void team_end_trace(uint64_t wall_ns);

/* How many helpers to start so that there are as many as can mark; or one, if `for_chores`, even
 * though it cannot. They count as started. */
unsigned team_recruit(bool for_chores);

/* Starts them. It calls malloc, so hold no lock. */
void team_spawn(unsigned count);

/* What an idle helper does twice a second, under the heap lock. Returns whether there will be
 * more to do. */
void team_set_chores(bool (*chores)(void));

void team_after_fork(void);

#endif
