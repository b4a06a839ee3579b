#include "src/collect/limits.h"

#include "os/process.h"
#include "os/sync.h"
#include "os/tracking.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/heap/blocks.h"

#define LEAST_ALLOWANCE (4 * MIB)
#define LEAST_MALLOC_ALLOWANCE (16 * MIB)
#define MOST_UNTRACKED_ROOTS (8 * MIB)
#define LONGEST_PAUSE (5 * MILLISECOND)
#define PAUSE_BUDGET MILLISECOND
#define LONGEST_INCREMENTAL_PAUSE (2 * MILLISECOND)

enum { CYCLES_BETWEEN_TRACKING_ATTEMPTS = 32 };

static size_t least_heap;
static size_t memory_limit; /* 0 until the system has been asked */
static const char *tracking_refusal;
static GC_word refused_at;

static bool may_try_tracking(void)
{
    return !settings.disable_incremental &&
           (tracking_refusal == NULL || GC_gc_no - refused_at >= CYCLES_BETWEEN_TRACKING_ATTEMPTS);
}

/* Each pause runs every object's mark procedure, so more pauses would be no shorter. */
static bool has_many_mark_procedures(void)
{
    return footprint_of_layout(LAYOUT_CLIENT_CODE) > footprint.span_bytes / 2;
}

/* Every pause reads all of a preloaded program's mappings, and searches every object that has a
 * layout. And one that frees properly should not pay for faults. */
static bool suits_preloaded(const struct pacer *pacer)
{
    size_t untracked = pacer->roots + footprint_of_layout(LAYOUT_DESCRIBED) +
                       footprint_of_layout(LAYOUT_CLIENT_CODE);
    return pacer->fruitless_streak == 0 && untracked < pacer->scanned / 4 &&
           untracked < MOST_UNTRACKED_ROOTS;
}

static bool tracking_could_pay(const struct pacer *pacer)
{
    if (settings.enable_incremental || settings.schedule != SCHEDULE_AUTO)
        return true;
    return !has_many_mark_procedures() && (!host.replaces_malloc || suits_preloaded(pacer));
}

bool limits_can_track(void)
{
    if (settings.disable_incremental)
        return false;
    if (host.managed != NULL)
        return true;
    static bool has_asked;
    const char *refusal = os_tracking_start(settings.enable_incremental);
    if (!has_asked || refusal != tracking_refusal)
        log_line("write tracking is %s%s", refusal == NULL ? "on" : "off, so every cycle is full: ",
                 refusal == NULL ? "" : refusal);
    has_asked = true;
    tracking_refusal = refusal;
    refused_at = GC_gc_no;
    return refusal == NULL;
}

uint64_t limits_longest_pause(void)
{
    if (host.managed != NULL)
        return OS_FOREVER;
    if (!settings.enable_incremental)
        return LONGEST_PAUSE;
    if (GC_time_limit == GC_TIME_UNLIMITED)
        return LONGEST_INCREMENTAL_PAUSE;
    return max_size(GC_time_limit * MILLISECOND + client.time_limit_ns, 200 * MICROSECOND);
}

uint64_t limits_pause_budget(void)
{
    return settings.enable_incremental ? limits_longest_pause() / 2 : PAUSE_BUDGET;
}

/* A container's limit has to cover the tables and the rest of the process too. */
static size_t most_goal(void)
{
    if (memory_limit == 0 && heap_extent() > 16 * MIB)
        memory_limit = max_size(os_memory_limit(), 1);
    size_t contained = memory_limit != 0 ? memory_limit / 4 * 3 : SIZE_MAX;
    return min_size(contained, (GC_dont_expand ? footprint_heap_size() : footprint.limit) / 8 * 7);
}

struct pacer_limits limits_for(const struct pacer *pacer)
{
    /* A preloaded program's roots are heaps of its own. */
    size_t least = host.replaces_malloc && footprint_has_much_malloc()
                       ? LEAST_MALLOC_ALLOWANCE + pacer->roots / 2
                       : LEAST_ALLOWANCE;
    return (struct pacer_limits){
        .least_goal = least_heap,
        .most_goal = most_goal(),
        .least_allowance = max_size(least, client.least_allowance),
        .divisor = max_size(GC_free_space_divisor, 1),
        .longest_pause_ns = limits_longest_pause(),
        .pause_budget_ns = limits_pause_budget(),
        .pauses_first = settings.enable_incremental,
        .can_track = may_try_tracking() && tracking_could_pay(pacer),
        .forced = settings.schedule,
    };
}

void limits_raise_least_heap(size_t bytes)
{
    least_heap = max_size(least_heap, bytes);
}
