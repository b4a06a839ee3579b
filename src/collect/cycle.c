#include "src/collect/cycle.h"

#include "os/sync.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/phases.h"
#include "src/collect/finalizers.h"
#include "src/collect/limits.h"
#include "src/collect/links.h"
#include "src/collect/pause.h"
#include "src/heap/check.h"
#include "src/heap/sweep.h"
#include "src/mark/large_roots.h"
#include "src/mark/neighbours.h"
#include "src/mark/rescan.h"
#include "src/mark/team.h"
#include "src/mark/verify.h"

/* How long a call may spend on the steps that only it can take. */
#define STEP_TIME (200 * MICROSECOND)
#define PAGE_SCAN_TIME (2 * MICROSECOND)
#define FAULT_TIME (2 * MICROSECOND)

enum {
    ENTRIES_PER_STEP = 4096,
    MOST_ROUNDS = 6,
};

/* What to do when the markers next run out of tasks. */
enum step { STEP_NONE, STEP_LARGE_ROOTS, STEP_TABLES, STEP_COUNT, STEP_JUDGE, STEP_PAUSE };

struct cycle_totals cycle_totals;

static struct {
    struct cycle_order order;
    struct cycle_summary summary;
    uint64_t start;
    enum step next;
    unsigned rounds;      /* of cleaning since the last pause, but for the first */
    size_t written_pages; /* in the round before */
    bool is_cleaning;     /* a round has begun */
    bool holds_back;      /* it outlasts the cycle */
    bool marks_are_valid;
} cycle;

bool cycle_is_under_way(void)
{
    return cycle.next != STEP_NONE;
}

bool cycle_holds_back(void)
{
    return cycle.holds_back && cycle.is_cleaning;
}

const struct cycle_summary *cycle_summary(void)
{
    return &cycle.summary;
}

void cycle_distrust_marks(void)
{
    cycle.marks_are_valid = false;
}

void cycle_abandon(void)
{
    if (!cycle_is_under_way())
        return;
    team_abandon();
    team_end_trace(0);
    heap.tracing = false;
    sweep_begin(false);
    sweep_show_mercy(SPARE_EVERYTHING);
    cycle.marks_are_valid = false;
    cycle.summary.skipped = true;
    cycle.next = STEP_NONE;
    phase_end(PHASE_CYCLE, cycle.start);
    client_tell(GC_EVENT_END);
}

static bool must_spare(void)
{
    return host.replaces_malloc && settings.malloc_mode == MODE_LEAKS;
}

/* A program that frees properly has little to gain from reclaiming, and something to lose if it
 * hides a pointer. */
static bool few_blocks_are_dead(void)
{
    return sweep_forecast(KIND_MALLOC) < heap_used_bytes() / 8;
}

static void check_heap(void)
{
    sweep_finish();
    const char *fault = heap_check();
    if (fault != NULL)
        log_fatal("GC_VERIFY: %s", fault);
}

static void finish(const struct pause_result *last_pause)
{
    struct cycle_summary *summary = &cycle.summary;
    struct effort effort = team_effort();
    bool in_one_piece = summary->pauses == 1;
    summary->work = effort.work;
    summary->work_on_revived = effort.work - last_pause->work_on_reachable;
    summary->markers = effort.markers;
    summary->trace_ns = in_one_piece ? last_pause->trace_ns : effort.busy_ns / effort.markers;
    summary->cost_ns += rescan_take_tally().faults * FAULT_TIME;
    team_end_trace(summary->schedule == SCHEDULE_FULL ? last_pause->trace_ns : 0);
    if (!in_one_piece && cycle.rounds == 0)
        cycle.holds_back = false;
    cycle_totals.finished[summary->schedule]++;
    cycle.next = STEP_NONE;

    summary->spared = must_spare() || (cycle.order.may_spare && few_blocks_are_dead());
    if (!summary->spared)
        sweep_show_mercy(SPARE_NOTHING);
    client_tell(GC_EVENT_RECLAIM_START);
    if (settings.verify)
        check_heap();
    client_tell(GC_EVENT_RECLAIM_END);
    finalizers_warn_of_cycles();
    phase_end(PHASE_CYCLE, cycle.start);
    client_tell(GC_EVENT_END);
}

static void count_pause(const struct pause_result *result)
{
    cycle.summary.pauses++;
    cycle.summary.root_bytes = result->root_bytes;
    cycle.summary.longest_pause_ns = max_size(cycle.summary.longest_pause_ns, result->duration_ns);
    cycle_totals.pauses++;
    cycle_totals.pause_ns += result->duration_ns;
    cycle_totals.longest_pause_ns = max_size(cycle_totals.longest_pause_ns, result->duration_ns);
}

/* The budget grows with each failure, so that a cycle ends however fast the program writes. */
static uint64_t next_budget(void)
{
    uint64_t budget = cycle.order.pause_budget_ns;
    for (unsigned pause = 3; pause < cycle.summary.pauses; pause++)
        budget = saturating_add(budget, budget / 2 + 1);
    return budget;
}

static void go_on_in_background(void)
{
    if (cycle.order.schedule == SCHEDULE_FULL)
        cycle.order.schedule = cycle.summary.schedule = SCHEDULE_CONCURRENT;
    if (cycle.order.pause_budget_ns != OS_FOREVER)
        cycle.order.pause_budget_ns = min_size(cycle.order.pause_budget_ns, limits_pause_budget());
    cycle.rounds = 0;
    cycle.written_pages = SIZE_MAX;
    cycle.next = STEP_LARGE_ROOTS;
    large_roots_begin_pass();
}

static void pause(void)
{
    struct pause_order order = {cycle.order.schedule, cycle.summary.pauses == 0, next_budget(),
                                cycle.order.should_stop, must_spare() || cycle.order.may_spare};
    struct pause_result result = pause_run(&order);
    count_pause(&result);
    if (result.outcome == PAUSE_FINISHED) {
        finish(&result);
    } else if (result.outcome == PAUSE_FAILED) {
        log_line("skipped a cycle: %s", result.failure);
        cycle_totals.skipped++;
        cycle_abandon();
    } else {
        go_on_in_background();
    }
}

/* Whether another round is likely to leave fewer written pages. A program that writes about as fast
 * as they are cleaned is held back, in this cycle and in later ones, until one ends easily. */
static bool cleaning_helps(size_t written)
{
    const size_t before = cycle.written_pages;
    const bool was_holding_back = cycle.holds_back;
    cycle.written_pages = written;
    if (before == SIZE_MAX)
        return true;
    cycle.holds_back |= written > before / 3;
    return (written < before - before / 4 || !was_holding_back) && cycle.rounds++ < MOST_ROUNDS;
}

/* Cleaning makes the program fault on those pages again, so it is done only if they are too many
 * for a pause. Once it no longer helps, the pause gets the time that they need. */
static void judge_written_pages(void)
{
    struct cleaning_tally tally = rescan_take_tally();
    uint64_t needed = 2 * tally.written_pages * PAGE_SCAN_TIME / team_effort().markers;
    cycle.summary.cost_ns += tally.faults * FAULT_TIME;
    if (needed <= next_budget() || !cleaning_helps(tally.written_pages)) {
        cycle.order.pause_budget_ns = max_size(cycle.order.pause_budget_ns, needed);
        cycle.next = STEP_PAUSE;
        return;
    }
    cycle.is_cleaning = true;
    rescan_push_cleaning(team_lead(), CLEAN_AND_PROTECT);
    large_roots_begin_pass();
    cycle.next = STEP_LARGE_ROOTS;
}

static void take_step(void)
{
    switch (cycle.next) {
    case STEP_LARGE_ROOTS:
        if (!large_roots_step(team_lead()))
            cycle.next = STEP_TABLES;
        break;
    case STEP_TABLES:
        if (!finalizers_examine(ENTRIES_PER_STEP) && !links_examine(ENTRIES_PER_STEP))
            cycle.next = STEP_COUNT;
        break;
    case STEP_COUNT:
        rescan_take_tally();
        rescan_push_cleaning(team_lead(), CLEAN_NOTHING);
        cycle.next = STEP_JUDGE;
        break;
    case STEP_JUDGE:
        judge_written_pages();
        break;
    case STEP_PAUSE:
        pause();
        break;
    case STEP_NONE:
        break;
    }
}

static void count_cost(uint64_t since)
{
    uint64_t spent = os_now() - since;
    cycle.summary.cost_ns += spent;
    if (cycle.summary.schedule != SCHEDULE_MINOR)
        cycle_totals.major_ns += spent;
}

void cycle_advance(uint64_t assist_ns)
{
    uint64_t start = os_now();
    uint64_t deadline = saturating_add(start, assist_ns);
    if (assist_ns == OS_FOREVER)
        cycle.order.pause_budget_ns = OS_FOREVER;
    while (cycle_is_under_way() && team_work_until(deadline)) {
        unsigned pauses = cycle.summary.pauses;
        deadline = max_size(deadline, start + STEP_TIME);
        take_step();
        /* The program gets to run after a pause. */
        if (assist_ns != OS_FOREVER && (cycle.summary.pauses != pauses || os_now() >= deadline)) {
            if (cycle_is_under_way())
                team_work_until(0);
            break;
        }
    }
    count_cost(start);
}

static void clear_marks(void)
{
    heap.black ^= STATE_EVEN | STATE_ODD;
    finalizers_reopen();
    links_reopen();
    large_roots_reset();
    cycle.marks_are_valid = true;
}

void cycle_begin(const struct cycle_order *order)
{
    uint64_t start = os_now();
    cycle.start = start;
    cycle.order = *order;
    if (order->schedule == SCHEDULE_MINOR && !cycle.marks_are_valid)
        cycle.order.schedule =
            order->pause_budget_ns >= limits_longest_pause() ? SCHEDULE_FULL : SCHEDULE_CONCURRENT;
    const enum schedule schedule = cycle.order.schedule;
    const bool may_go_on = cycle.order.pause_budget_ns != OS_FOREVER;
    cycle.summary = (struct cycle_summary){.schedule = schedule};

    client_tell(GC_EVENT_START);
    sweep_finish();
    if (schedule != SCHEDULE_MINOR)
        clear_marks();
    if (settings.verify)
        verify_begin_cycle(schedule != SCHEDULE_MINOR, may_go_on);
    neighbours_reset();
    rescan_take_tally();
    team_begin_trace(schedule == SCHEDULE_FULL);
    heap.tracing = true;

    cycle.is_cleaning = false;
    cycle.next = STEP_PAUSE;
    /* Nothing is marked yet, so this only protects. What is scanned later then stays scanned. */
    if (schedule == SCHEDULE_CONCURRENT)
        rescan_push_cleaning(team_lead(), CLEAN_AND_PROTECT);
    else
        pause();
    if (cycle_is_under_way())
        team_work_until(0);
    count_cost(start);
}
