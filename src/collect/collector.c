#include "src/collect/collector.h"

#include "os/tracking.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/phases.h"
#include "src/base/wipe.h"
#include "src/collect/cycle.h"
#include "src/collect/upkeep.h"
#include "src/heap/protection.h"
#include "src/heap/spans.h"
#include "src/heap/sweep.h"
#include "src/mark/team.h"
#include "src/thread/heap_lock.h"

#define SMALL_HEAP (32 * MIB)
#define SHORTEST_ASSIST (20 * MICROSECOND)
#define LONGEST_ASSIST MILLISECOND

enum {
    SPANS_PER_VISIT = 64,
    DEFERRED_FREES_PER_VISIT = 4096,
    ASSIST_NS_PER_BYTE = 8,
    HOLDING_NS_PER_BYTE = 64,
    STRESS_MINORS_PER_MAJOR = 8,
};

static void note_if_ended(void)
{
    if (!cycle_is_under_way())
        planning_note_ended(true);
}

static void review_if_swept(void)
{
    if (!planning_awaits_review() || cycle_is_under_way() || sweep_is_pending())
        return;
    planning_review();
    upkeep_review();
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
    if (order.schedule != SCHEDULE_FULL && !limits_can_track()) {
        order.schedule = SCHEDULE_FULL;
        order.pause_budget_ns = OS_FOREVER;
    }
    /* Only a busy machine could make it slow, which is no reason to start tracking. */
    if (order.schedule == SCHEDULE_FULL && heap_used_bytes() <= SMALL_HEAP)
        order.pause_budget_ns = OS_FOREVER;
    planning_note_begun();
    wipe_stack();
    cycle_begin(&order);
    /* A full cycle has run out of time. With no tracking, every page counts as written. */
    if (order.schedule == SCHEDULE_FULL && cycle_is_under_way() && !limits_can_track())
        cycle_advance(OS_FOREVER);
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

static void abandon(void)
{
    cycle_abandon();
    planning_note_ended(false);
}

static void assist(size_t bytes)
{
    size_t rate = cycle_holds_back()          ? HOLDING_NS_PER_BYTE
                  : planning_is_behind(bytes) ? ASSIST_NS_PER_BYTE
                                              : 0;
    advance(rate != 0 ? clamp_size(bytes * rate, SHORTEST_ASSIST, LONGEST_ASSIST) : 0);
}

static void begin_stress_cycle(void)
{
    enum schedule schedule = settings.schedule == SCHEDULE_AUTO ? SCHEDULE_FULL : settings.schedule;
    if (schedule == SCHEDULE_MINOR && GC_gc_no % STRESS_MINORS_PER_MAJOR == 0)
        schedule = SCHEDULE_FULL;
    begin_automatically(schedule,
                        schedule == SCHEDULE_CONCURRENT ? limits_pause_budget() : OS_FOREVER);
}

static bool may_collect(void)
{
    return GC_dont_gc == 0 && !heap_lock_is_nested() && thread_self() != NULL;
}

void collector_make_way(size_t bytes)
{
    phase_end(PHASE_VISIT, 0);
    /* Freed spans wait for the trace, so it must end even if collection has been turned off. */
    if (cycle_is_under_way() && planning_is_overdue(bytes) && !heap_lock_is_nested()) {
        if (may_collect()) {
            advance(OS_FOREVER);
            return;
        }
        abandon();
        /* Or the next could end the same way. */
        planning_plan.schedule = SCHEDULE_FULL;
        planning_plan.pause_budget_ns = OS_FOREVER;
    }
    if (!cycle_is_under_way()) {
        spans_free_deferred(DEFERRED_FREES_PER_VISIT);
        sweep_some(SPANS_PER_VISIT + bytes / KIB);
        review_if_swept();
        if (!planning_plan.wants_protection && !planning_awaits_review())
            protection_lift_some();
    }
    if (!may_collect() || client.automatic_collection_off)
        return;
    if (cycle_is_under_way())
        assist(bytes);
    else if (settings.collect_every != 0 &&
             heap.claimed_bytes - planning_baseline.claimed_bytes >= settings.collect_every)
        begin_stress_cycle();
    else if (planning_is_due(bytes))
        begin_automatically(planning_plan.schedule, planning_plan.pause_budget_ns);
}

bool collector_collect(GC_stop_func should_stop)
{
    if (!may_collect())
        return false;
    /* What a cycle under way has marked may have died since. */
    if (cycle_is_under_way())
        abandon();
    cache_flush(&thread_self()->cache);
    begin((struct cycle_order){
        .schedule = SCHEDULE_FULL, .pause_budget_ns = OS_FOREVER, .should_stop = should_stop});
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
        advance(min_size(limits_pause_budget(), LONGEST_ASSIST));
    } else if (settings.enable_incremental) {
        collector_finish_sweep();
        if (start || planning_is_nearly_due())
            begin_automatically(SCHEDULE_CONCURRENT, limits_pause_budget());
    }
    return cycle_is_under_way();
}

void collector_settle(void)
{
    if (cycle_is_under_way() && thread_self() != NULL)
        advance(OS_FOREVER);
    collector_finish_sweep();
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
    upkeep_start();
    planning_start();
}
