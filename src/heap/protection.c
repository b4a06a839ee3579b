#include "src/heap/protection.h"

#include "os/memory.h"
#include "os/tracking.h"

enum { BLOCKS_PER_STEP = 256, BLOCKS_AHEAD = 64 };

/* Nothing below this block is protected. */
static AO_t lowest_protected = SIZE_MAX;

static void note(size_t first, size_t end, bool protected)
{
    for (; first < end; first = align_down(first + 64, 64)) {
        AO_t *word = (AO_t *)bits_word(heap_map(MAP_PROTECTED), first);
        if (protected)
            AO_or(word, bits_mask(first, end));
        else
            AO_and(word, ~bits_mask(first, end));
    }
}

static void note_protected(struct range range)
{
    note(block_of(range.start), block_of(range.end - 1) + 1, true);
    AO_store(&lowest_protected, 0);
}

void protection_apply(struct range range)
{
    range = range_shrink(range, os_page_size());
    if (range_is_empty(range))
        return;
    os_tracking_protect(range);
    note_protected(range);
}

void protection_take_written(struct range range, range_visitor *visit, void *context)
{
    os_tracking_take_written(range, visit, context);
    note_protected(range);
}

static bool any_protected(size_t first, size_t end)
{
    return AO_load(&lowest_protected) < end &&
           bits_find(heap_map(MAP_PROTECTED), first, end, true) < end;
}

void protection_lift(size_t first, size_t count)
{
    if (!any_protected(first, first + count))
        return;
    note(first, first + count, false);
    os_tracking_unprotect(range_widen(block_range(first, count), os_page_size()));
}

void protection_lift_for_reuse(size_t first, size_t count)
{
    if (!any_protected(first, first + count))
        return;
    size_t horizon = min_size(align_up(first + count, BLOCKS_AHEAD), heap_block_count());
    protection_lift(first, bits_find(heap_map(MAP_FREE), first + count, horizon, false) - first);
}

void protection_lift_some(void)
{
    size_t total = heap_block_count();
    size_t first = bits_find(heap_map(MAP_PROTECTED), AO_load(&lowest_protected), total, true);
    /* Aligned steps leave huge pages whole. */
    size_t start = align_down(first, BLOCKS_PER_STEP);
    size_t end = min_size(start + BLOCKS_PER_STEP, total);
    if (first < total)
        protection_lift(start, end - start);
    AO_store(&lowest_protected, end < total ? end : SIZE_MAX);
}
