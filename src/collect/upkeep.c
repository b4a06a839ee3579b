#include "src/collect/upkeep.h"

#include "os/sync.h"
#include "src/base/host.h"
#include "src/collect/collector.h"
#include "src/collect/cycle.h"
#include "src/collect/finalizers.h"
#include "src/heap/blocks.h"
#include "src/heap/hollows.h"
#include "src/heap/sweep.h"
#include "src/mark/pool.h"
#include "src/mark/team.h"
#include "src/thread/heap_lock.h"

#define WORTH_HELPERS (300 * MICROSECOND)
#define WORK_WORTH_HELPERS 100000 /* the clock alone misleads on a busy machine */
#define HEAP_WORTH_HELPERS (16 * MIB)
#define WORTH_GIVING_BACK (16 * MIB)
#define MOST_GIVEN_AT_ONCE (64 * MIB)
#define ALWAYS_KEPT (2 * MIB)

static volatile unsigned wants_helpers;

/* An extra thread changes how a program that never asked for one behaves: it cannot enter a new
 * namespace, and libc starts to take locks. */
static bool may_start_threads(void)
{
    return !host.replaces_malloc || all_threads->next != NULL;
}

/* What spans take beyond half as much again as their objects. */
static size_t pinned_bytes(void)
{
    return excess_over(footprint.span_bytes - footprint.hollow_bytes, heap_used_bytes() / 2 * 3);
}

static bool is_much_pinned(void)
{
    return pinned_bytes() >= WORTH_GIVING_BACK && heap_next(MAP_SPARSE, 0) != 0;
}

static bool has_much_to_give_back(void)
{
    return footprint.dirty_bytes >= WORTH_GIVING_BACK || is_much_pinned();
}

/* Whether the program keeps coming back for `bytes` or more, within a second of freeing them. */
static bool is_needed_again_and_again(size_t bytes)
{
    static size_t claimed_then;
    static uint64_t then;
    static bool is_needed;
    const uint64_t now = os_now();
    const bool is_recent = then != 0 && now - then < SECOND;
    if (heap.claimed_bytes - claimed_then >= bytes) {
        is_needed = is_recent;
        claimed_then = heap.claimed_bytes;
        then = now;
    }
    return is_needed && is_recent;
}

void upkeep_trim(void)
{
    if (footprint.dirty_bytes < WORTH_GIVING_BACK)
        return;
    size_t kept = max_size(2 * WORTH_GIVING_BACK, footprint.span_bytes);
    if (may_start_threads())
        AO_int_store(&wants_helpers, true);
    else if (footprint.dirty_bytes > kept && !is_needed_again_and_again(kept / 2))
        blocks_release(footprint.dirty_bytes - kept / 2);
}

void upkeep_release_all(void)
{
    blocks_release(SIZE_MAX);
    hollows_make(SIZE_MAX);
}

/* An idle helper's chore. It keeps what the program would use in the next few seconds. */
static bool give_memory_back(void)
{
    static size_t claimed_before[2];
    size_t recent = heap.claimed_bytes - min_size(claimed_before[0], heap.claimed_bytes);
    claimed_before[0] = claimed_before[1];
    claimed_before[1] = heap.claimed_bytes;
    if (cycle_is_under_way())
        return recent > 0;
    /* The program's code runs only on its own threads. */
    bool may_sweep = !kinds_have_disclaim_procedures();
    if (recent < MIB) {
        if (may_sweep)
            collector_finish_sweep();
        pool_release_memory();
        if (is_much_pinned())
            hollows_make(min_size(pinned_bytes(), MOST_GIVEN_AT_ONCE));
    }
    size_t kept =
        clamp_size(4 * recent, ALWAYS_KEPT, excess_over(footprint.goal, footprint.span_bytes));
    size_t surplus = excess_over(footprint.dirty_bytes, kept);
    size_t released =
        blocks_release(recent < MIB ? surplus : min_size(surplus, MOST_GIVEN_AT_ONCE));
    return (may_sweep && sweep_is_pending()) || is_much_pinned() ||
           (footprint.dirty_bytes > 2 * ALWAYS_KEPT && (surplus == 0 || released > 0));
}

void upkeep_call_helpers(bool regardless)
{
    if (current.lock_depth > 0)
        return;
    heap_lock();
    AO_int_store(&wants_helpers, false);
    unsigned missing = 0;
    if (regardless || may_start_threads()) {
        const struct cycle_summary *last = cycle_summary();
        if (regardless || (last->trace_ns >= WORTH_HELPERS && last->work >= WORK_WORTH_HELPERS) ||
            heap.used_bytes[true] >= HEAP_WORTH_HELPERS)
            missing += team_recruit(false);
        if (has_much_to_give_back())
            missing += team_recruit(true);
    } else {
        upkeep_trim();
    }
    heap_unlock();
    team_spawn(missing);
}

void upkeep_attend(bool may_finalize)
{
    if (UNLIKELY(AO_int_load(&wants_helpers)))
        upkeep_call_helpers(false);
    if (UNLIKELY(finalizers_are_ready()) && may_finalize && current.lock_depth == 0)
        finalizers_attend();
}

void upkeep_review(void)
{
    if (cycle_summary()->trace_ns >= WORTH_HELPERS || has_much_to_give_back())
        AO_int_store(&wants_helpers, true);
}

void upkeep_start(void)
{
    team_set_chores(give_memory_back);
}
