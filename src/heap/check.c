#include "src/heap/check.h"

#include "src/heap/blocks.h"
#include "src/heap/spans.h"

#include <string.h>

struct totals {
    size_t used_bytes[2];
    size_t span_bytes;
    size_t hollow_bytes;
    size_t kind_bytes[KIND_COUNT];
    size_t dirty_bytes;
};

static bool in_map(enum block_map map, size_t block)
{
    return bits_get(heap_map(map), block);
}

static const char *check_free_block(size_t block, struct totals *totals)
{
    const struct block expected = {.span = (uint32_t)block};
    if (memcmp(&heap.blocks[block], &expected, sizeof expected) != 0)
        return "a free block has a descriptor";
    if (in_map(MAP_SPANS, block) || in_map(MAP_YOUNG, block) || in_map(MAP_WATCHED, block) ||
        in_map(MAP_SPARSE, block))
        return "a free block is listed as a span";
    totals->dirty_bytes += in_map(MAP_DIRTY, block) ? BLOCK_BYTES : 0;
    return NULL;
}

static const char *check_states(size_t span)
{
    const struct span *record = &heap.spans[span];
    size_t free_slots = 0;
    for (size_t slot = 0; slot < align_up(span_slots(span), STATES_UNIT); slot++) {
        uint8_t state = span_states(span)[slot], colour = state & STATE_IN_USE;
        if (state == STATE_FREE && slot < record->first_free)
            return "a free slot lies below the first";
        if (state == STATE_FREE)
            free_slots += slot < span_slots(span);
        else if (slot >= span_slots(span) || (colour != STATE_YOUNG && colour != heap.black))
            return "a slot has an impossible state";
        else if (colour == STATE_YOUNG ? !in_map(MAP_YOUNG, span) : !record->holds_old)
            return "a span does not know the age of its objects";
    }
    return free_slots == record->free_slots ? NULL : "a span has miscounted its free slots";
}

static const char *check_span(size_t span, struct totals *totals)
{
    const struct span *record = &heap.spans[span];
    if (!in_map(MAP_SPANS, span) || in_map(MAP_UNSWEPT, span) || heap.blocks[span].span != span)
        return "a block is neither free nor in a swept span";
    for (size_t block = span; block < span + record->blocks; block++)
        if (in_map(MAP_FREE, block) || in_map(MAP_DIRTY, block) ||
            memcmp(&heap.blocks[block], &heap.blocks[span], sizeof *heap.blocks) != 0)
            return "the blocks of a span disagree";
    if (record->next != 0 && (heap.spans[record->next].previous != span || record->free_slots == 0))
        return "the ring of spans with room is broken";
    if (in_map(MAP_WATCHED, span) != kind_is_watched(span_kind(span)))
        return "a span is not watched as its kind requires";
    totals->used_bytes[heap.blocks[span].scan != SCAN_NOTHING] +=
        (span_slots(span) - record->free_slots) * record->slot_bytes;
    totals->span_bytes += (size_t)record->blocks * BLOCK_BYTES;
    totals->kind_bytes[heap.blocks[span].kind] += (size_t)record->blocks * BLOCK_BYTES;
    totals->hollow_bytes += (size_t)record->hollow_pages * SMALL_PAGE;
    return check_states(span);
}

const char *heap_check(void)
{
    struct totals totals = {0};
    for (size_t block = 1, total = heap_block_count(); block < total;) {
        bool is_free = in_map(MAP_FREE, block);
        const char *fault = is_free ? check_free_block(block, &totals) : check_span(block, &totals);
        if (fault != NULL)
            return fault;
        block += is_free ? 1 : heap.spans[block].blocks;
    }
    if (memcmp(totals.used_bytes, heap.used_bytes, sizeof heap.used_bytes) != 0)
        return "the bytes in use are miscounted";
    if (totals.span_bytes != footprint.span_bytes ||
        totals.hollow_bytes != footprint.hollow_bytes ||
        memcmp(totals.kind_bytes, footprint.kind_bytes, sizeof totals.kind_bytes) != 0 ||
        totals.dirty_bytes != footprint.dirty_bytes)
        return "the footprint is miscounted";
    return NULL;
}
