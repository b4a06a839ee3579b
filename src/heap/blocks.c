/* Allocation is first fit by address, which keeps the heap dense at the bottom and leaves the top
 * to be given back. */
#include "src/heap/blocks.h"

#include "os/memory.h"
#include "os/process.h"
#include "os/tracking.h"
#include "src/base/client.h"
#include "src/base/zone.h"
#include "src/heap/protection.h"
#include "src/heap/thinning.h"

enum { HINTED_LENGTHS = 16 };

struct heap heap = {.black = STATE_EVEN};
struct footprint footprint = {.limit = SIZE_MAX, .goal = SIZE_MAX};

static struct zone heap_zone, descriptor_zone, span_zone, map_zone;

/* For MAP_FREE and MAP_DIRTY: no run of length i + 1 starts below search_from[map][i]. */
static uint32_t search_from[2][HINTED_LENGTHS];

void blocks_start(void)
{
    zone_create(&heap_zone, 2);
    zone_create(&descriptor_zone, 1024);
    zone_create(&span_zone, 1024);
    zone_create(&map_zone, 1024);
    heap_zone.small_bytes = OS_HUGE_PAGE;
    heap_zone.executable = client.executable_pages;
    heap.base = heap_zone.start;
    heap.blocks = (struct block *)descriptor_zone.start;
    heap.spans = (struct span *)span_zone.start;
    heap.maps = (uint64_t *)map_zone.start;
    heap.secret = os_random_word() | UINT64_C(1) << 63;
    GC_least_plausible_heap_addr = (void *)heap.base;
    GC_greatest_plausible_heap_addr = (void *)(heap.base + heap_zone.capacity - 1);
}

size_t blocks_capacity(void)
{
    return heap_zone.capacity;
}

/* A freed run may join one below it, which was too short until now. */
static void lower_hints(size_t first)
{
    uint32_t lowest = (uint32_t)excess_over(first, HINTED_LENGTHS - 1);
    for (size_t map = 0; map < COUNT_OF(search_from); map++)
        for (size_t i = 0; i < HINTED_LENGTHS; i++)
            search_from[map][i] = lowest < search_from[map][i] ? lowest : search_from[map][i];
}

static size_t align_block(size_t block, size_t alignment)
{
    return block_of(align_up(block_address(block), alignment));
}

size_t blocks_find(enum block_map map, struct block_request request)
{
    const size_t total = heap_block_count();
    uint32_t *hint = &search_from[map][min_size(request.count, HINTED_LENGTHS) - 1];
    size_t first = *hint;
    for (;;) {
        first = align_block(bits_find(heap_map(map), first, total, true), request.alignment);
        if (first + request.count > total)
            break;
        size_t end = bits_find(heap_map(map), first, first + request.count, false);
        if (end == first + request.count)
            break;
        first = end;
    }
    if (request.count <= HINTED_LENGTHS && request.alignment <= BLOCK_BYTES)
        *hint = (uint32_t)first;
    return first + request.count <= total ? first : 0;
}

static bool grow_to(size_t total)
{
    size_t mapped = heap_zone.mapped;
    if (!zone_reach(&descriptor_zone, total * sizeof(struct block)) ||
        !zone_reach(&span_zone, total * sizeof(struct span)) ||
        !zone_reach(&map_zone, divide_up(total, 64) * MAP_COUNT * sizeof(uint64_t)) ||
        !zone_reach(&heap_zone, total << BLOCK_SHIFT))
        return false;
    if (heap_zone.mapped > mapped)
        os_tracking_watch((struct range){heap.base + mapped, heap.base + heap_zone.mapped});

    size_t first = max_size(heap_block_count(), 1);
    for (size_t block = first; block < total; block++)
        heap.blocks[block].span = (uint32_t)block;
    bits_fill(heap_map(MAP_FREE), first, total, true);
    lower_hints(first);
    footprint.untouched_bytes += (total - first) << BLOCK_SHIFT;
    AO_store_release(&heap.extent, total << BLOCK_SHIFT);
    if (GC_on_heap_resize != NULL)
        GC_on_heap_resize(footprint_heap_size());
    return true;
}

/* By `wished` blocks if it can, and by `count` at least. */
static bool grow(size_t count, size_t wished)
{
    size_t present = max_size(heap_block_count(), 1);
    size_t most =
        min_size(footprint.limit >> BLOCK_SHIFT, (blocks_capacity() >> BLOCK_SHIFT) - 1) + 1;
    if (count > excess_over(most, present))
        return false;
    size_t ample = align_up(present + max_size(count, wished), OS_HUGE_PAGE / BLOCK_BYTES);
    return grow_to(min_size(ample, most)) || grow_to(present + count);
}

bool blocks_grow(size_t count)
{
    return grow(count, count);
}

/* Address space is cheap, and system calls are not. */
bool blocks_grow_for(struct block_request request)
{
    size_t total = max_size(heap_block_count(), 1);
    size_t free_top = total > 1 ? bits_find_back(heap_map(MAP_FREE), total, false) : total;
    return grow(align_block(free_top, request.alignment) + request.count - total, total / 16);
}

struct range blocks_take(size_t first, size_t count)
{
    size_t end = first + count;
    size_t dirty_start = bits_find(heap_map(MAP_DIRTY), first, end, true);
    size_t dirty_end = dirty_start < end ? bits_find_back(heap_map(MAP_DIRTY), end, true) : end;
    protection_lift_for_reuse(first, count);
    bits_fill(heap_map(MAP_FREE), first, end, false);
    size_t reused = bits_fill(heap_map(MAP_DIRTY), first, end, false);
    if (reused < count)
        thinning_note_taken(block_range(first, count));
    footprint.dirty_bytes -= reused << BLOCK_SHIFT;
    footprint.span_bytes += count << BLOCK_SHIFT;
    footprint.untouched_bytes =
        min_size(footprint.untouched_bytes, heap_extent() - (end << BLOCK_SHIFT));
    return block_range(dirty_start, dirty_end - dirty_start);
}

void blocks_give(size_t first, size_t count)
{
    bits_fill(heap_map(MAP_FREE), first, first + count, true);
    bits_fill(heap_map(MAP_DIRTY), first, first + count, true);
    lower_hints(first);
    footprint.span_bytes -= count << BLOCK_SHIFT;
    footprint.dirty_bytes += count << BLOCK_SHIFT;
}

size_t blocks_release_run(size_t first, size_t count)
{
    /* A page may be larger than a block. */
    struct range pages = range_shrink(block_range(first, count), os_page_size());
    if (range_is_empty(pages) || !os_memory_discard(pages))
        return 0;
    size_t released =
        bits_fill(heap_map(MAP_DIRTY), block_of(pages.start), block_of(pages.end), false);
    footprint.dirty_bytes -= released << BLOCK_SHIFT;
    return released << BLOCK_SHIFT;
}

size_t blocks_release(size_t bytes)
{
    size_t released = 0;
    size_t end = footprint.dirty_bytes > 0 ? heap_block_count() : 0;
    struct range hull = {0};
    while (released < bytes && (end = bits_find_back(heap_map(MAP_DIRTY), end, true)) > 0) {
        size_t run = end - bits_find_back(heap_map(MAP_DIRTY), end, false);
        size_t count = min_size(run, ((bytes - released - 1) >> BLOCK_SHIFT) + 1);
        end -= count;
        released += blocks_release_run(end, count);
        hull = (struct range){block_address(end), max_size(hull.end, block_address(end + count))};
    }
    thinning_note_released(hull);
    return released;
}
