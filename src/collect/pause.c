#include "src/collect/pause.h"

#include "os/sync.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/phases.h"
#include "src/collect/finalizers.h"
#include "src/collect/links.h"
#include "src/collect/pacer.h"
#include "src/heap/sweep.h"
#include "src/mark/large_roots.h"
#include "src/mark/neighbours.h"
#include "src/mark/rescan.h"
#include "src/mark/team.h"
#include "src/mark/verify.h"
#include "src/thread/safepoint.h"
#include "src/thread/world.h"

#define WORTH_SHARING MIB
#define SETTLING_TIME (200 * MICROSECOND)
#define BETWEEN_QUESTIONS MILLISECOND

enum { MOST_STOPS = 200 };

static struct pause_observer *observers;

/* The root visitor has no context of its own. */
static struct {
    const struct pause_order *order;
    size_t root_bytes;
    bool roots_put_off;
} now_pausing;

void pause_add_observer(struct pause_observer *observer)
{
    observer->next = observers;
    observers = observer;
}

/* Crystal takes a lock in its start callback and releases it in its root hook, so with a hook the
 * callback comes before every pause. */
static void announce(const struct pause_order *order)
{
    if (client.on_start != NULL &&
        (order->is_first || GC_push_other_roots != client_no_other_roots))
        client.on_start();
    for (const struct pause_observer *each = observers; each != NULL; each = each->next)
        if (each->before_stop != NULL)
            each->before_stop();
}

static const char *stop_with_roots_settled(void)
{
    if (host.managed != NULL) {
        host.managed->stop();
        return NULL;
    }
    for (int stops = 1;; stops++) {
        const char *failure = world_stop();
        if (failure != NULL || roots_are_settled())
            return failure;
        if (stops == MOST_STOPS)
            return "a library is being unloaded";
        world_resume();
        const unsigned never_changes = 0;
        os_wait(&never_changes, 0, SETTLING_TIME);
    }
}

/* A full cycle's budget is only a safety net. */
static bool is_unhurried(void)
{
    return now_pausing.order->budget_ns >= INTOLERABLE_PAUSE &&
           now_pausing.order->should_stop == NULL;
}

static void mark_whole(const struct root *root)
{
    now_pausing.root_bytes += range_size(root->range);
    if (settings.verify)
        verify_share_root(team_lead(), root);
    else if (is_unhurried() && root->source > ROOT_PUSHED &&
             range_size(root->range) >= WORTH_SHARING)
        team_scan_together(root->range);
    else
        marker_scan_now(team_lead(), root->range, root_is_like_stack(root));
}

static void mark_where_written(const struct root *root)
{
    if (settings.verify)
        verify_note_root(root);
    struct large_scan scan = large_roots_scan(team_lead(), root, !is_unhurried());
    now_pausing.roots_put_off |= scan.put_off;
    now_pausing.root_bytes += scan.bytes;
}

static void mark_root(const struct root *root)
{
    if (root_is_large(root) && now_pausing.order->schedule != SCHEDULE_FULL) {
        mark_where_written(root);
        return;
    }
    const size_t bytes_before = now_pausing.root_bytes;
    root_each_used_part(root, mark_whole);
    if (root_is_large(root))
        large_roots_note_scanned(root, now_pausing.root_bytes - bytes_before);
}

static void push_what_may_have_changed(const struct pause_order *order)
{
    bool marks_are_new = order->is_first && order->schedule != SCHEDULE_MINOR;
    rescan_push_watched(team_lead(), marks_are_new);
    if (!marks_are_new)
        rescan_push_cleaning(team_lead(), order->is_first ? CLEAN_OLD : CLEAN_AND_LEAVE);
}

/* In a search for leaks nothing is at stake, and an end pointer would hide the next block. */
static bool keeps_neighbours(void)
{
    return marking.wide && settings.malloc_mode != MODE_LEAKS;
}

static enum pause_outcome trace_until(uint64_t deadline, GC_stop_func should_stop)
{
    for (;;) {
        if (should_stop != NULL && should_stop())
            return PAUSE_FAILED;
        uint64_t until =
            should_stop != NULL ? min_size(os_now() + BETWEEN_QUESTIONS, deadline) : deadline;
        if (team_work_until(until) && !(keeps_neighbours() && neighbours_apply(team_lead())))
            return PAUSE_FINISHED;
        if (os_now() >= deadline)
            return PAUSE_OUT_OF_TIME;
    }
}

static void trace(const struct pause_order *order, uint64_t deadline, struct pause_result *result)
{
    if (host.managed != NULL) {
        host.managed->trace(order->schedule == SCHEDULE_MINOR);
        result->outcome = PAUSE_FINISHED;
        return;
    }
    now_pausing.order = order;
    now_pausing.root_bytes = 0;
    now_pausing.roots_put_off = false;
    if (settings.verify)
        verify_begin_pause();
    uint64_t start = phase_begin();
    result->failure = roots_each(mark_root);
    phase_end(PHASE_ROOTS, start);
    result->root_bytes = now_pausing.root_bytes;
    large_roots_end_pause();
    if (result->failure != NULL)
        return;

    push_what_may_have_changed(order);
    /* A concurrent cycle's first pause only takes the roots. */
    if (now_pausing.roots_put_off || (order->is_first && order->schedule == SCHEDULE_CONCURRENT)) {
        result->outcome = PAUSE_OUT_OF_TIME;
        return;
    }
    finalizers_mark_data();
    result->outcome = trace_until(deadline, order->should_stop);
    if (result->outcome == PAUSE_FAILED)
        result->failure = "the program's stop function asked for it";
    if (marking.wide && neighbours_overflowed())
        *result = (struct pause_result){.outcome = PAUSE_FAILED, .failure = "out of memory"};
}

static void verify_all(void)
{
    finalizers_show_survivors(verify_scanner());
    verify_marks();
    if (!links_check())
        log_fatal("GC_VERIFY: a link is still registered, but it or its target is dead");
}

static void conclude(const struct pause_order *order)
{
    uint64_t start = phase_begin();
    links_clear_short();
    for (const struct pause_observer *each = observers; each != NULL; each = each->next)
        if (each->after_trace != NULL)
            each->after_trace();
    finalizers_queue_dead();
    links_finish();
    for_each_thread (thread)
        cache_keep(&thread->cache);
    if (settings.verify)
        verify_all();
    for (const struct pause_observer *each = observers; each != NULL; each = each->next)
        if (each->after_finalization != NULL)
            each->after_finalization();
    heap.tracing = false;
    sweep_begin(order->schedule == SCHEDULE_MINOR);
    if (order->spares_malloc)
        sweep_show_mercy(SPARE_MALLOC);
    GC_gc_no++;
    phase_end(PHASE_CONCLUDE, start);
}

static void work_with_world_stopped(const struct pause_order *order, uint64_t start,
                                    struct pause_result *result)
{
    client_tell(GC_EVENT_MARK_START);
    AO_int_store(&marking.world_stopped, true);
    uint64_t trace_start = os_now();
    trace(order, saturating_add(start, order->budget_ns), result);
    result->trace_ns = os_now() - trace_start;
    result->work_on_reachable = team_effort().work;
    if (result->outcome == PAUSE_FINISHED)
        conclude(order);
    else if (kinds_run_client_code())
        team_halt();
    AO_int_store(&marking.world_stopped, false);
    if (result->outcome != PAUSE_FAILED)
        client_tell(GC_EVENT_MARK_END);
}

struct pause_result pause_run(const struct pause_order *order)
{
    struct pause_result result = {.outcome = PAUSE_FAILED, .failure = "out of memory"};
    struct thread *self = thread_self();
    if (self == NULL || !snapshots_reserve(&self->snapshots, 0))
        return result;
    struct snapshot_level outer = snapshot_level(self);
    if (!snapshot_take(self, 0))
        return result;

    announce(order);
    client_tell(GC_EVENT_PRE_STOP_WORLD);
    uint64_t start = os_now();
    result.failure = stop_with_roots_settled();
    phase_end(PHASE_STOP, start);
    client_tell(GC_EVENT_POST_STOP_WORLD);
    if (result.failure == NULL)
        work_with_world_stopped(order, os_now(), &result);
    else
        roots_call_hook_in_vain();
    client_tell(GC_EVENT_PRE_START_WORLD);
    (host.managed != NULL ? host.managed->resume : world_resume)();
    result.duration_ns = os_now() - start;
    phase_end(PHASE_PAUSE, start);
    client_tell(GC_EVENT_POST_START_WORLD);
    snapshot_drop(self, outer);
    for (const struct pause_observer *each = observers; each != NULL; each = each->next)
        if (each->after_cycle != NULL && result.outcome == PAUSE_FINISHED)
            each->after_cycle();
    return result;
}

const char *pause_to_look(const char *(*look)(void))
{
    /* Its runtime stops and resumes the world only for a collection, and has roots of its own. */
    if (host.managed != NULL)
        return "the heap belongs to a managed runtime";
    struct thread *self = thread_self();
    struct snapshot_level outer = snapshot_level(self);
    if (!snapshots_reserve(&self->snapshots, 0) || !snapshot_take(self, 0))
        return "out of memory";
    announce(&(struct pause_order){0});
    const char *failure = stop_with_roots_settled();
    if (failure == NULL)
        failure = look();
    else
        roots_call_hook_in_vain();
    world_resume();
    snapshot_drop(self, outer);
    return failure;
}
