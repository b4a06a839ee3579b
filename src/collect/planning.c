#include "src/collect/planning.h"

#include "os/sync.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/collect/cycle.h"
#include "src/collect/finalizers.h"
#include "src/collect/limits.h"
#include "src/collect/links.h"
#include "src/heap/blocks.h"
#include "src/heap/sweep.h"
#include "src/mark/team.h"

struct baseline planning_baseline;
struct plan planning_plan;

static struct {
    struct pacer pacer;
    size_t external_bytes;

    /* The cycle that is under way, or whose sweep is. */
    bool needs_review;
    size_t used_at_start;
    size_t claimed_at_start;
    size_t used_at_end;
    size_t tables_at_end;
    uint64_t ended_at;
    uint64_t program_ns;
    size_t expected_work[2]; /* by whether it is minor */
} state;

static size_t table_bytes(void)
{
    return finalizers_bytes() + links_bytes();
}

static size_t bytes_in_use(void)
{
    return heap_used_bytes() + table_bytes() + state.external_bytes;
}

void planning_revise(void)
{
    struct pacer_limits now = limits_for(&state.pacer);
    planning_plan = pacer_plan(&state.pacer, &now);
    /* Large objects of mixed sizes leave gaps. Giving those back again and again costs more than
     * keeping them does. */
    size_t gaps = min_size(min_size(footprint.traded_bytes / 4, planning_plan.goal),
                           excess_over(now.most_goal, planning_plan.goal));
    footprint.goal = saturating_add(planning_plan.goal + gaps, planning_plan.goal / 8 + 2 * MIB);
}

static void log_cycle(const struct cycle_summary *summary)
{
    static const char *const names[] = {"", "full", "minor", "concurrent"};
    log_line("cycle %zu (%s): %zu KiB in use, %zu KiB live%s, heap %zu KiB; %u pause%s, longest "
             "%zu us; cost %zu us, %u marker%s",
             (size_t)GC_gc_no, names[summary->schedule], state.used_at_end / KIB,
             state.pacer.live / KIB, summary->spared ? " or spared" : "",
             footprint_heap_size() / KIB, summary->pauses, summary->pauses == 1 ? "" : "s",
             (size_t)(summary->longest_pause_ns / MICROSECOND),
             (size_t)(summary->cost_ns / MICROSECOND), summary->markers,
             summary->markers == 1 ? "" : "s");
}

/* What finalizers revived is about to die, and must not earn an allowance. Only its share of the
 * work is known. */
static size_t revived_bytes(const struct cycle_summary *summary)
{
    double share = (double)summary->work_on_revived / (double)max_size(summary->work, 1);
    return (size_t)(share * (double)sweep_survivors(true));
}

/* A preloaded collector looks for malloc's blocks in pointer-free objects, in every pause. */
static size_t searched_bytes(void)
{
    return host.replaces_malloc ? sweep_survivors(false) : 0;
}

bool planning_awaits_review(void)
{
    return state.needs_review;
}

void planning_review(void)
{
    state.needs_review = false;
    const struct cycle_summary *summary = cycle_summary();
    /* A minor cycle cannot tell, since it takes all that is old to be alive. */
    bool found_little = summary->schedule != SCHEDULE_MINOR &&
                        heap.swept_bytes - planning_baseline.swept_bytes < state.used_at_end / 8;
    struct cycle_report report = {
        .schedule = summary->schedule,
        .allocated = excess_over(state.used_at_end, state.pacer.live),
        .live_scanned = sweep_survivors(true) - revived_bytes(summary),
        .live_unscanned = sweep_survivors(false) + state.tables_at_end + revived_bytes(summary),
        .live_among_new = sweep_survivors_among_new(),
        .roots = summary->root_bytes + searched_bytes(),
        .program_ns = state.program_ns,
        .cost_ns = summary->cost_ns,
        .trace_ns = summary->trace_ns,
        .markers = summary->markers,
        .fruitless = summary->spared && found_little && footprint_has_much_malloc(),
        .skipped = summary->skipped,
    };
    struct pacer_limits now = limits_for(&state.pacer);
    pacer_observe(&state.pacer, &now, &report);
    planning_revise();
    if (!summary->skipped)
        log_cycle(summary);
}

void planning_note_begun(void)
{
    state.used_at_start = bytes_in_use();
    state.claimed_at_start = heap.claimed_bytes;
    planning_baseline.swept_bytes = heap.swept_bytes;
}

void planning_note_ended(bool is_to_be_reviewed)
{
    const struct cycle_summary *summary = cycle_summary();
    uint64_t now = os_now();
    state.program_ns = excess_over(now - state.ended_at, summary->cost_ns);
    state.ended_at = now;
    state.tables_at_end = table_bytes();
    state.used_at_end = state.used_at_start + (heap.claimed_bytes - state.claimed_at_start);
    state.external_bytes = 0;
    state.needs_review = is_to_be_reviewed;
    if (!summary->skipped)
        state.expected_work[summary->schedule == SCHEDULE_MINOR] = summary->work;
    planning_baseline.claimed_bytes = heap.claimed_bytes;
    planning_baseline.freed_bytes = heap.freed_bytes;
}

/* One large request is no reason to collect a heap that has just been collected. */
bool planning_is_due(size_t bytes)
{
    size_t used = bytes_in_use();
    return !state.needs_review && saturating_add(used, bytes) >= planning_plan.trigger &&
           2 * used >= state.pacer.live + planning_plan.trigger;
}

bool planning_is_nearly_due(void)
{
    return planning_is_due(SIZE_MAX);
}

static size_t cycle_headroom(void)
{
    return max_size(excess_over(planning_plan.goal, state.used_at_start), MIB);
}

/* The total falls when a thread ends and hands back its windows. */
static size_t claimed_in_cycle(void)
{
    return excess_over(heap.claimed_bytes, state.claimed_at_start);
}

/* The trace should be as far through its work as the program is through its headroom. */
bool planning_is_behind(size_t bytes)
{
    size_t headroom = cycle_headroom(), allocated = claimed_in_cycle() + bytes;
    bool minor = cycle_summary()->schedule == SCHEDULE_MINOR;
    double expected =
        (double)state.expected_work[minor] * (1.25 + (minor ? 0 : state.pacer.growth));
    struct effort effort = team_effort();
    return effort.markers == 1 || allocated > headroom ||
           (double)effort.work <= expected * (double)allocated / (double)headroom;
}

bool planning_is_overdue(size_t bytes)
{
    return claimed_in_cycle() + bytes > cycle_headroom() + planning_plan.goal / 4;
}

void planning_raise_least_heap(size_t bytes)
{
    limits_raise_least_heap(bytes);
    planning_revise();
}

void planning_count_external(ptrdiff_t bytes)
{
    state.external_bytes = bytes >= 0 ? saturating_add(state.external_bytes, (size_t)bytes)
                                      : excess_over(state.external_bytes, -(size_t)bytes);
}

void planning_start(void)
{
    state.ended_at = os_now();
    planning_revise();
}
