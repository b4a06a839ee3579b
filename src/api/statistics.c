/* Statistics. Allocation is counted as threads claim slots, a few KiB ahead of the program. */
#include "src/api/entry.h"
#include "src/collect/cycle.h"
#include "src/heap/blocks.h"

#include <string.h>

static uint64_t measured_from_ns = UINT64_MAX;

GC_word GC_get_gc_no(void)
{
    return GC_gc_no;
}

size_t GC_get_heap_size(void)
{
    return footprint_heap_size();
}

size_t GC_get_free_bytes(void)
{
    return footprint.dirty_bytes + footprint.untouched_bytes;
}

size_t GC_get_obtained_from_os_bytes(void)
{
    return heap_extent();
}

/* The heap's first block is never used, and counts as neither. */
size_t GC_get_unmapped_bytes(void)
{
    return excess_over(heap_extent(), footprint_heap_size() + BLOCK_BYTES);
}

size_t GC_get_bytes_since_gc(void)
{
    return excess_over(heap.claimed_bytes, planning_baseline.claimed_bytes);
}

size_t GC_get_expl_freed_bytes_since_gc(void)
{
    return heap.freed_bytes - planning_baseline.freed_bytes;
}

/* The heap's count falls when a thread hands back unused slots, but programs subtract readings. */
size_t GC_get_total_bytes(void)
{
    static AO_t highest;
    const size_t claimed = heap.claimed_bytes;
    for (size_t before; (before = AO_load(&highest)) < claimed;)
        AO_compare_and_swap(&highest, before, claimed);
    return AO_load(&highest);
}

size_t GC_get_memory_use(void)
{
    heap_lock();
    collector_finish_sweep();
    size_t bytes = footprint.span_bytes;
    heap_unlock();
    return bytes;
}

size_t GC_get_size_map_at(int request)
{
    if (request < 0 || request > 2048)
        return SIZE_MAX;
    return size_classes.all[size_class_of((size_t)request + size_classes.padding)].slot_bytes;
}

void GC_start_performance_measurement(void)
{
    if (measured_from_ns == UINT64_MAX)
        measured_from_ns = cycle_totals.major_ns;
}

unsigned long GC_get_full_gc_total_time(void)
{
    return (unsigned long)(excess_over(cycle_totals.major_ns, measured_from_ns) / MILLISECOND);
}

static void store_unless_null(GC_word *place, size_t value)
{
    if (place != NULL)
        *place = value;
}

void GC_get_heap_usage_safe(GC_word *heap_size, GC_word *free_bytes, GC_word *unmapped_bytes,
                            GC_word *bytes_since_gc, GC_word *total_bytes)
{
    heap_lock();
    store_unless_null(heap_size, GC_get_heap_size());
    store_unless_null(free_bytes, GC_get_free_bytes());
    store_unless_null(unmapped_bytes, GC_get_unmapped_bytes());
    store_unless_null(bytes_since_gc, GC_get_bytes_since_gc());
    store_unless_null(total_bytes, GC_get_total_bytes());
    heap_unlock();
}

size_t GC_get_prof_stats_unsafe(struct GC_prof_stats_s *stats, size_t size)
{
    const struct GC_prof_stats_s known = {
        .heapsize_full = GC_get_heap_size() + GC_get_unmapped_bytes(),
        .free_bytes_full = GC_get_free_bytes() + GC_get_unmapped_bytes(),
        .unmapped_bytes = GC_get_unmapped_bytes(),
        .bytes_allocd_since_gc = GC_get_bytes_since_gc(),
        .allocd_bytes_before_gc = GC_get_total_bytes() - GC_get_bytes_since_gc(),
        .non_gc_bytes = GC_non_gc_bytes,
        .gc_no = GC_gc_no,
        .markers_m1 = (GC_word)GC_parallel,
        .bytes_reclaimed_since_gc = heap.swept_bytes - planning_baseline.swept_bytes,
        .reclaimed_bytes_before_gc = planning_baseline.swept_bytes,
        .expl_freed_bytes_since_gc = GC_get_expl_freed_bytes_since_gc(),
        .obtained_from_os_bytes = GC_get_obtained_from_os_bytes(),
    };
    /* A caller from a later version gets all ones in the fields that this one lacks. */
    size_t filled = min_size(size, sizeof known);
    if (size > 0) {
        memcpy(stats, &known, filled);
        memset((char *)stats + filled, UINT8_MAX, size - filled);
    }
    return filled;
}

size_t GC_get_prof_stats(struct GC_prof_stats_s *stats, size_t size)
{
    heap_lock();
    size_t filled = GC_get_prof_stats_unsafe(stats, size);
    heap_unlock();
    return filled;
}
