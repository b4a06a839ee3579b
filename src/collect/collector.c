#include "src/collect/collector.h"

#include "os/process.h"
#include "os/tracking.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/phases.h"
#include "src/base/wipe.h"
#include "src/collect/cycle.h"
#include "src/collect/finalizers.h"
#include "src/collect/links.h"
#include "src/collect/pacer.h"
#include "src/collect/upkeep.h"
#include "src/heap/blocks.h"
#include "src/heap/protection.h"
#include "src/heap/spans.h"
#include "src/heap/sweep.h"
#include "src/mark/team.h"
#include "src/thread/heap_lock.h"

#define LEAST_ALLOWANCE (4 * MIB)
#define LEAST_MALLOC_ALLOWANCE (16 * MIB)
#define MOST_UNTRACKED_ROOTS (8 * MIB)
#define LONGEST_PAUSE (5 * MILLISECOND)
#define LONGEST_INCREMENTAL_PAUSE (2 * MILLISECOND)
#define SHORTEST_ASSIST (20 * MICROSECOND)
#define LONGEST_ASSIST MILLISECOND

enum {
    SPANS_PER_VISIT = 64,
    DEFERRED_FREES_PER_VISIT = 4096,
    ASSIST_NS_PER_BYTE = 8,
    CYCLES_BETWEEN_TRACKING_ATTEMPTS = 32,
    STRESS_MINORS_PER_MAJOR = 8,
};

struct collector_baseline collector_baseline;

static struct {
    struct pacer pacer;
    struct plan plan;
    size_t least_heap;
    size_t memory_limit; /* 0 until the system has been asked */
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

    const char *tracking_refusal;
    GC_word refused_at;
} state;

static size_t table_bytes(void)
{
    return finalizers_bytes() + links_bytes();
}

static size_t bytes_in_use(void)
{
    return heap_used_bytes() + table_bytes() + state.external_bytes;
}

static bool may_try_tracking(void)
{
    return !settings.disable_incremental &&
           (state.tracking_refusal == NULL ||
            GC_gc_no - state.refused_at >= CYCLES_BETWEEN_TRACKING_ATTEMPTS);
}

/* Writes to a preloaded program's mappings are not tracked, so every pause reads them all. And one
 * that frees properly should not pay for faults. */
static bool tracking_could_pay(void)
{
    return !host.replaces_malloc || settings.enable_incremental ||
           settings.schedule != SCHEDULE_AUTO ||
           (state.pacer.fruitless_streak == 0 && state.pacer.roots < state.pacer.scanned / 4 &&
            state.pacer.roots < MOST_UNTRACKED_ROOTS);
}

bool collector_can_track(void)
{
    if (settings.disable_incremental)
        return false;
    if (host.managed != NULL)
        return true;
    static bool has_asked;
    const char *refusal = os_tracking_start(settings.enable_incremental);
    if (!has_asked || refusal != state.tracking_refusal)
        log_line("write tracking is %s%s", refusal == NULL ? "on" : "off, so every cycle is full: ",
                 refusal == NULL ? "" : refusal);
    has_asked = true;
    state.tracking_refusal = refusal;
    state.refused_at = GC_gc_no;
    return refusal == NULL;
}

static uint64_t longest_pause(void)
{
    if (host.managed != NULL)
        return OS_FOREVER;
    if (!settings.enable_incremental)
        return LONGEST_PAUSE;
    if (GC_time_limit == GC_TIME_UNLIMITED)
        return LONGEST_INCREMENTAL_PAUSE;
    return max_size(GC_time_limit * MILLISECOND + client.time_limit_ns, 200 * MICROSECOND);
}

/* A container's limit has to cover the tables and the rest of the process too. */
static size_t most_goal(void)
{
    if (state.memory_limit == 0 && heap_extent() > 16 * MIB)
        state.memory_limit = max_size(os_memory_limit(), 1);
    size_t contained = state.memory_limit != 0 ? state.memory_limit / 4 * 3 : SIZE_MAX;
    return min_size(contained, (GC_dont_expand ? footprint_heap_size() : footprint.limit) / 8 * 7);
}

static struct pacer_limits limits(void)
{
    /* A preloaded program's roots are heaps of its own. */
    size_t least =
        host.replaces_malloc ? LEAST_MALLOC_ALLOWANCE + state.pacer.roots / 2 : LEAST_ALLOWANCE;
    return (struct pacer_limits){
        .least_goal = state.least_heap,
        .most_goal = most_goal(),
        .least_allowance = max_size(least, client.least_allowance),
        .divisor = max_size(GC_free_space_divisor, 1),
        .longest_pause_ns = longest_pause(),
        .pauses_first = settings.enable_incremental,
        .can_track = may_try_tracking() && tracking_could_pay(),
        .forced = settings.schedule,
    };
}

void collector_replan(void)
{
    struct pacer_limits now = limits();
    state.plan = pacer_plan(&state.pacer, &now);
    /* Large objects of mixed sizes leave gaps. Giving those back again and again costs more than
     * keeping them does. */
    size_t gaps = min_size(min_size(footprint.traded_bytes / 4, state.plan.goal),
                           excess_over(now.most_goal, state.plan.goal));
    footprint.goal = saturating_add(state.plan.goal + gaps, state.plan.goal / 8 + 2 * MIB);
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

/* How much lives is known only when the sweep has ended. */
static void review_if_swept(void)
{
    if (!state.needs_review || cycle_is_under_way() || sweep_is_pending())
        return;
    state.needs_review = false;
    const struct cycle_summary *summary = cycle_summary();
    /* A minor cycle cannot tell, since it takes all that is old to be alive. */
    bool found_little = summary->schedule != SCHEDULE_MINOR &&
                        heap.swept_bytes - collector_baseline.swept_bytes < state.used_at_end / 8;
    struct cycle_report report = {
        .schedule = summary->schedule,
        .allocated = excess_over(state.used_at_end, state.pacer.live),
        .live_scanned = sweep_survivors(true) - revived_bytes(summary),
        .live_unscanned = sweep_survivors(false) + state.tables_at_end + revived_bytes(summary),
        .live_among_new = sweep_survivors_among_new(),
        .roots = summary->root_bytes,
        .program_ns = state.program_ns,
        .cost_ns = summary->cost_ns,
        .trace_ns = summary->trace_ns,
        .markers = summary->markers,
        .fruitless = summary->spared && found_little,
        .skipped = summary->skipped,
    };
    struct pacer_limits now = limits();
    pacer_observe(&state.pacer, &now, &report);
    collector_replan();
    if (!summary->skipped)
        log_cycle(summary);
    upkeep_review();
}

static void note_if_ended(void)
{
    if (cycle_is_under_way())
        return;
    const struct cycle_summary *summary = cycle_summary();
    uint64_t now = os_now();
    state.program_ns = excess_over(now - state.ended_at, summary->cost_ns);
    state.ended_at = now;
    state.tables_at_end = table_bytes();
    state.used_at_end = state.used_at_start + (heap.claimed_bytes - state.claimed_at_start);
    state.external_bytes = 0;
    state.needs_review = true;
    if (!summary->skipped)
        state.expected_work[summary->schedule == SCHEDULE_MINOR] = summary->work;
    collector_baseline.claimed_bytes = heap.claimed_bytes;
    collector_baseline.freed_bytes = heap.freed_bytes;
}

void collector_finish_sweep(void)
{
    uint64_t start = phase_begin();
    if (!cycle_is_under_way())
        spans_free_deferred(SIZE_MAX);
    sweep_finish();
    phase_end(PHASE_SWEEP, start);
    review_if_swept();
}

static void begin(struct cycle_order order)
{
    collector_finish_sweep();
    if (order.schedule != SCHEDULE_FULL && !collector_can_track())
        order.schedule = SCHEDULE_FULL;
    if (order.schedule == SCHEDULE_FULL)
        order.pause_budget_ns = OS_FOREVER;
    state.used_at_start = bytes_in_use();
    state.claimed_at_start = heap.claimed_bytes;
    collector_baseline.swept_bytes = heap.swept_bytes;
    wipe_stack();
    cycle_begin(&order);
    note_if_ended();
}

static void begin_automatically(enum schedule schedule, uint64_t pause_budget_ns)
{
    bool may_spare =
        host.replaces_malloc && settings.malloc_mode == MODE_COLLECT && settings.collect_every == 0;
    begin((struct cycle_order){schedule, pause_budget_ns, client.should_stop, may_spare});
}

static void advance(uint64_t assist_ns)
{
    wipe_stack();
    cycle_advance(assist_ns);
    note_if_ended();
}

static size_t cycle_headroom(void)
{
    return max_size(excess_over(state.plan.goal, state.used_at_start), MIB);
}

/* The total falls when a thread ends and hands back its windows. */
static size_t claimed_in_cycle(void)
{
    return excess_over(heap.claimed_bytes, state.claimed_at_start);
}

static bool is_overdue(size_t bytes)
{
    return cycle_is_under_way() &&
           claimed_in_cycle() + bytes > cycle_headroom() + state.plan.goal / 4;
}

static void abandon(void)
{
    cycle_abandon();
    note_if_ended();
    state.needs_review = false;
}

/* The trace should be as far through its work as the program is through its headroom. */
static void assist(size_t bytes)
{
    size_t headroom = cycle_headroom(), allocated = claimed_in_cycle() + bytes;
    bool minor = cycle_summary()->schedule == SCHEDULE_MINOR;
    double expected =
        (double)state.expected_work[minor] * (1.25 + (minor ? 0 : state.pacer.growth));
    struct effort effort = team_effort();
    bool behind = effort.markers == 1 || allocated > headroom ||
                  (double)effort.work <= expected * (double)allocated / (double)headroom;
    advance(behind ? clamp_size(bytes * ASSIST_NS_PER_BYTE, SHORTEST_ASSIST, LONGEST_ASSIST) : 0);
}

static void begin_stress_cycle(void)
{
    enum schedule schedule = settings.schedule == SCHEDULE_AUTO ? SCHEDULE_FULL : settings.schedule;
    if (schedule == SCHEDULE_MINOR && GC_gc_no % STRESS_MINORS_PER_MAJOR == 0)
        schedule = SCHEDULE_FULL;
    begin_automatically(schedule,
                        schedule == SCHEDULE_CONCURRENT ? longest_pause() / 2 : OS_FOREVER);
}

/* One large request is no reason to collect a heap that has just been collected. */
static bool is_due(size_t bytes)
{
    size_t used = bytes_in_use();
    return !state.needs_review && saturating_add(used, bytes) >= state.plan.trigger &&
           2 * used >= state.pacer.live + state.plan.trigger;
}

static bool may_collect(void)
{
    return GC_dont_gc == 0 && !heap_lock_is_nested() && thread_self() != NULL;
}

void collector_make_way(size_t bytes)
{
    phase_end(PHASE_VISIT, 0);
    /* Freed spans wait for the trace, so it must end even if collection has been turned off. */
    if (is_overdue(bytes) && !heap_lock_is_nested()) {
        if (may_collect()) {
            advance(OS_FOREVER);
            return;
        }
        abandon();
        state.plan.schedule = SCHEDULE_FULL; /* or the next could end the same way */
    }
    if (!cycle_is_under_way()) {
        spans_free_deferred(DEFERRED_FREES_PER_VISIT);
        sweep_some(SPANS_PER_VISIT + bytes / KIB);
        review_if_swept();
        if (!state.plan.wants_protection && !state.needs_review)
            protection_lift_some();
    }
    upkeep_look_ahead(state.plan.goal);
    if (!may_collect() || client.automatic_collection_off)
        return;
    if (cycle_is_under_way())
        assist(bytes);
    else if (settings.collect_every != 0 &&
             heap.claimed_bytes - collector_baseline.claimed_bytes >= settings.collect_every)
        begin_stress_cycle();
    else if (is_due(bytes))
        begin_automatically(state.plan.schedule, state.plan.pause_budget_ns);
}

bool collector_collect(GC_stop_func should_stop)
{
    if (!may_collect())
        return false;
    /* What a cycle under way has marked may have died since. */
    if (cycle_is_under_way())
        abandon();
    cache_flush(&thread_self()->cache);
    begin((struct cycle_order){.schedule = SCHEDULE_FULL, .should_stop = should_stop});
    collector_finish_sweep();
    return !cycle_summary()->skipped;
}

void collector_collect_young(void)
{
    if (may_collect() && !cycle_is_under_way())
        begin_automatically(SCHEDULE_MINOR, OS_FOREVER);
}

bool collector_step(bool start)
{
    if (!may_collect())
        return false;
    if (cycle_is_under_way()) {
        advance(min_size(longest_pause() / 2, LONGEST_ASSIST));
    } else if (settings.enable_incremental) {
        collector_finish_sweep();
        if (start || is_due(state.plan.trigger - state.pacer.live))
            begin_automatically(SCHEDULE_CONCURRENT, longest_pause() / 2);
    }
    return cycle_is_under_way();
}

void collector_settle(void)
{
    if (cycle_is_under_way() && thread_self() != NULL)
        advance(OS_FOREVER);
    collector_finish_sweep();
}

void collector_raise_least_heap(size_t bytes)
{
    state.least_heap = max_size(state.least_heap, bytes);
    collector_replan();
}

void collector_count_external(ptrdiff_t bytes)
{
    state.external_bytes = bytes >= 0 ? saturating_add(state.external_bytes, (size_t)bytes)
                                      : excess_over(state.external_bytes, -(size_t)bytes);
}

void collector_after_fork(void)
{
    team_after_fork();
    os_tracking_forget();
    if (cycle_is_under_way()) {
        cycle_abandon();
        note_if_ended();
    }
}

void collector_start(void)
{
    state.ended_at = os_now();
    upkeep_start();
    collector_replan();
}
