#include "src/dotnet/figures.h"

#include "os/physical.h"
#include "os/process.h"
#include "os/sync.h"
#include "src/base/client.h"
#include "src/collect/collector.h"
#include "src/collect/cycle.h"
#include "src/dotnet/runtime.h"
#include "src/dotnet/steps.h"
#include "src/heap/blocks.h"
#include "src/heap/sweep.h"

#include <string.h>

#define LEAST_CONTAINED_LIMIT (20 * MIB)
#define LOAD_LIFETIME (100 * MILLISECOND)

enum { TICK_NS = 100, HIGH_LOAD_PERCENT = 90, LIMIT_REFRESHED = 0, LIMIT_TOO_LOW = 1 };

static uint64_t started_at;
static size_t memory_bytes; /* the machine's, or the container's */
static bool contained;

static size_t configured(const char *name, const char *public_key)
{
    int64_t value;
    bool found = runtime->methods->GetIntConfigValue(runtime, name, public_key, &value);
    return found && value > 0 ? (size_t)value : 0;
}

/* By the runtime's rules, unless GC_MAXIMUM_HEAP_SIZE is lower. */
static size_t read_limit(void)
{
    size_t physical = os_physical_memory().total, container = os_memory_limit();
    contained = container < physical;
    memory_bytes = min_size(container, physical);
    size_t limit = configured("GCHeapHardLimit", "System.GC.HeapHardLimit");
    size_t percent = configured("GCHeapHardLimitPercent", "System.GC.HeapHardLimitPercent");
    if (limit == 0 && percent > 0 && percent < 100)
        limit = memory_bytes / 100 * percent;
    if (limit == 0)
        limit = contained ? max_size(memory_bytes / 4 * 3, LEAST_CONTAINED_LIMIT) : SIZE_MAX;
    return settings.maximum_heap_size != 0 ? min_size(limit, settings.maximum_heap_size) : limit;
}

void figures_start(void)
{
    started_at = os_now();
    footprint.limit = read_limit();
}

int figures_refresh_limit(UNUSED void *self)
{
    bool was_cooperative = runtime_lock();
    size_t limit = read_limit();
    bool possible = limit >= footprint.span_bytes;
    if (possible)
        footprint.limit = limit;
    planning_revise();
    runtime_unlock(was_cooperative);
    return possible ? LIMIT_REFRESHED : LIMIT_TOO_LOW;
}

void figures_each_setting(UNUSED void *self, void *context, configuration_callback *report)
{
    report(context, "ServerGC", "System.GC.Server", CONFIGURED_SWITCH, false);
    report(context, "ConcurrentGC", "System.GC.Concurrent", CONFIGURED_SWITCH, false);
    report(context, "GCHeapHardLimit", "System.GC.HeapHardLimit", CONFIGURED_NUMBER,
           footprint.limit == SIZE_MAX ? 0 : (int64_t)footprint.limit);
}

static size_t committed_bytes(void)
{
    return footprint.span_bytes + footprint.dirty_bytes;
}

/* Ordinary code asks often, and asking the system is slow. */
static size_t load_bytes(void)
{
    static AO_t load, asked_at;
    if (contained)
        return committed_bytes();
    if (os_now() - AO_load(&asked_at) > LOAD_LIFETIME) {
        AO_store(&load, excess_over(memory_bytes, os_physical_memory().available));
        AO_store(&asked_at, os_now());
    }
    return AO_load(&load);
}

uint32_t figures_memory_load(UNUSED void *self)
{
    return (uint32_t)(load_bytes() / (memory_bytes / 100 + 1));
}

static size_t survivor_bytes(void)
{
    return sweep_survivors(true) + sweep_survivors(false);
}

static uint32_t paused_per_ten_thousand(void)
{
    return (uint32_t)(cycle_totals.pause_ns / ((os_now() - started_at) / 10000 + 1));
}

void figures_memory_info(UNUSED void *self, uint64_t *high_load, uint64_t *available,
                         uint64_t *load, uint64_t *heap_size, uint64_t *fragmentation,
                         uint64_t *committed, uint64_t *promoted, uint64_t *pinned,
                         uint64_t *awaiting_finalization, uint64_t *index, uint32_t *generation,
                         uint32_t *pause_share, bool *compacted, bool *concurrent,
                         struct generation_info *generations, uint64_t *pauses,
                         enum cycle_kind kind)
{
    const struct cycle_record *cycle = &latest_cycles[kind];
    const bool happened = cycle->number != 0;
    *high_load = memory_bytes / 100 * HIGH_LOAD_PERCENT;
    *available = min_size(memory_bytes, footprint.limit);
    *load = happened ? load_bytes() : 0;
    *promoted = happened ? survivor_bytes() : 0;
    *fragmentation = happened ? excess_over(footprint.span_bytes, heap_used_bytes()) : 0;
    *heap_size = *promoted + *fragmentation;
    *committed = happened ? committed_bytes() : 0;
    *pinned = 0;
    *awaiting_finalization = cycle->queued_finalizers;
    *index = cycle->number;
    *generation = (uint32_t)cycle->generation;
    *pause_share = paused_per_ten_thousand();
    *compacted = *concurrent = false;
    memset(generations, 0, REPORTED_GENERATIONS * sizeof *generations);
    generations[OLD_GENERATION].size_after = *heap_size;
    generations[OLD_GENERATION].fragmentation_after = *fragmentation;
    memset(pauses, 0, REPORTED_PAUSES * sizeof *pauses);
    pauses[0] = cycle->pause_ns / TICK_NS;
}

int figures_collections(UNUSED void *self, int generation, int background_only)
{
    if (background_only || generation > OLD_GENERATION)
        return 0;
    return (int)(generation == YOUNG_GENERATION ? GC_gc_no : cycle_totals.finished[SCHEDULE_FULL]);
}

size_t figures_used_bytes(UNUSED void *self)
{
    return heap_used_bytes();
}

size_t figures_swept_used_bytes(UNUSED void *self)
{
    bool was_cooperative = runtime_lock();
    collector_finish_sweep();
    size_t bytes = heap_used_bytes();
    runtime_unlock(was_cooperative);
    return bytes;
}

size_t figures_generation_bytes(UNUSED void *self, int generation)
{
    return generation == OLD_GENERATION ? survivor_bytes() : 0;
}

uint64_t figures_budget(UNUSED void *self, int generation)
{
    return generation == YOUNG_GENERATION ? excess_over(footprint.goal, survivor_bytes()) : 0;
}

int figures_percent_paused(UNUSED void *self)
{
    return (int)paused_per_ten_thousand() / 100;
}

int64_t figures_paused_ticks(UNUSED void *self)
{
    return (int64_t)(cycle_totals.pause_ns / TICK_NS);
}

static const struct cycle_record *latest_of(int generation)
{
    return &latest_cycles[generation == YOUNG_GENERATION ? CYCLE_ANY : CYCLE_BLOCKING];
}

size_t figures_last_start(UNUSED void *self, int generation)
{
    return latest_of(generation)->started_at / MILLISECOND;
}

size_t figures_last_duration(UNUSED void *self, int generation)
{
    return latest_of(generation)->pause_ns / MILLISECOND;
}

size_t figures_now(UNUSED void *self)
{
    return os_now() / MILLISECOND;
}
