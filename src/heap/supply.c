#include "src/heap/supply.h"

#include "src/heap/blocks.h"
#include "src/heap/hollows.h"
#include "src/heap/sweep.h"

#include <string.h>

/* A request sweeps only so far before it takes new memory, or it could stall behind a long run of
 * live spans. The heap grows by a block in several hundred at most. */
enum { SWEEP_STEP = 32, SWEEP_STEPS_PER_BLOCK = 16 };

static size_t find_blocks(struct block_request request)
{
    size_t first = blocks_find(MAP_DIRTY, request);
    for (size_t steps = SWEEP_STEPS_PER_BLOCK; first == 0 && steps > 0 && sweep_is_pending();
         steps--) {
        sweep_some(SWEEP_STEP * request.count);
        first = blocks_find(MAP_DIRTY, request);
    }
    if (first == 0)
        first = blocks_find(MAP_FREE, request);
    if (first == 0) {
        if (!blocks_grow_for(request))
            sweep_finish();
        first = blocks_find(MAP_FREE, request);
    }
    return first;
}

/* Past the goal, new memory is paid for with free memory that was too scattered to serve. */
static struct range take_blocks(size_t first, size_t count)
{
    const size_t tolerated = max_size(footprint_resident(), footprint.goal);
    const struct range dirty = blocks_take(first, count);
    const size_t owed = excess_over(footprint_resident(), tolerated);
    if (owed > 0) {
        size_t released = blocks_release(owed);
        footprint.traded_bytes += released;
        hollows_make(excess_over(owed, released));
    }
    return dirty;
}

static size_t swept_span_with_room(unsigned kind, unsigned size_class)
{
    size_t span;
    do
        span = span_with_room(kind, size_class);
    while (span != 0 && sweep_span_early(span));
    return span;
}

size_t supply_span(unsigned kind, unsigned size_class)
{
    size_t span = swept_span_with_room(kind, size_class);
    if (span != 0)
        return span;
    size_t count = size_classes.all[size_class].blocks;
    span = find_blocks((struct block_request){count, BLOCK_BYTES});
    if (span == 0)
        return swept_span_with_room(kind, size_class);
    take_blocks(span, count);
    return span_create(span, count, kind, size_class) ? span : 0;
}

uintptr_t supply_large(unsigned kind, size_t bytes, size_t alignment, struct range *stale)
{
    size_t count = divide_up(bytes, BLOCK_BYTES);
    size_t span = find_blocks((struct block_request){count, max_size(alignment, BLOCK_BYTES)});
    if (span == 0)
        return 0;
    struct range object = range_at(block_address(span), align_up(bytes, GRANULE));
    *stale = range_overlap(take_blocks(span, count), object);
    if (!span_create(span, count, kind, LARGE_CLASS))
        return 0;
    heap.spans[span].object_bytes = range_size(object);
    if (kind_is_delicate(&kinds[kind]) && !range_is_empty(*stale)) {
        memset((void *)stale->start, 0, range_size(*stale));
        *stale = (struct range){0};
    }
    AO_nop_write();
    union {
        struct slot_set set;
        char room[sizeof(struct slot_set) + sizeof(uint64_t)];
    } only_slot;
    span_claim(span, 1, &only_slot.set);
    return object.start;
}

/* The blocks that follow the span must be free, or lie beyond the top of the heap. */
static bool take_following(size_t span, size_t count, struct range *stale)
{
    size_t first = span + heap.spans[span].blocks, end = span + count;
    size_t present_end = min_size(end, heap_block_count());
    if (bits_find(heap_map(MAP_FREE), first, present_end, false) < present_end)
        return false;
    if (end > present_end && !blocks_grow(end - present_end))
        return false;
    struct range dirty = take_blocks(first, end - first);
    stale->end = range_is_empty(dirty) ? block_address(first) : dirty.end;
    return true;
}

bool supply_resize_large(size_t span, size_t bytes, struct range *stale)
{
    struct span *record = &heap.spans[span];
    size_t count = divide_up(bytes, BLOCK_BYTES);
    struct range added = {block_address(span) + record->object_bytes,
                          block_address(span) + align_up(bytes, GRANULE)};
    /* The caller holds the object, so it survives this. */
    sweep_span_early(span);
    *stale = added;
    if (count > record->blocks && !take_following(span, count, stale))
        return false;
    if (count > record->blocks || (count < record->blocks && !heap.tracing))
        span_resize(span, count);
    record->object_bytes = align_up(bytes, GRANULE);
    *stale = range_overlap(*stale, added);
    return true;
}
