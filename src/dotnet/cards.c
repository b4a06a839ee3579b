#include "src/dotnet/cards.h"

#include "src/base/zone.h"
#include "src/dotnet/anchors.h"
#include "src/dotnet/runtime.h"
#include "src/heap/blocks.h"

#include <string.h>

enum { BUNDLE_SHIFT = 21, CARDS_PER_BLOCK = BLOCK_BYTES / CARD_BYTES, CARD_IS_DIRTY = 1 };

/* The barrier also sets a byte for each bundle of cards, which nothing here reads. */
static struct zone cards, bundles;

bool cards_cover_heap(void)
{
    return zone_reach(&cards, heap_extent() >> CARD_SHIFT) &&
           zone_reach(&bundles, (heap_extent() >> BUNDLE_SHIFT) + 1);
}

bool cards_start(void)
{
    zone_create(&cards, 2048);
    zone_create(&bundles, 2048);
    struct range whole = range_at(heap.base, blocks_capacity());
    struct barrier_parameters barrier = {
        .operation = BARRIER_INITIALIZE,
        .runtime_is_suspended = true,
        .cards = cards.start - (heap.base >> CARD_SHIFT),
        .card_bundles = bundles.start - (heap.base >> BUNDLE_SHIFT),
        .heap = whole,
        .ephemeral = whole,
    };
    runtime->methods->StompWriteBarrier(runtime, &barrier);
    return cards_cover_heap();
}

/* Blocks that the table failed to reach were never handed out. */
static size_t covered_cards(void)
{
    return min_size(heap_extent() >> CARD_SHIFT, cards.mapped);
}

static void visit_dirty_runs(size_t block, range_visitor *visit, void *context)
{
    const uint8_t *own = (const uint8_t *)cards.start + block * CARDS_PER_BLOCK;
    for (size_t first, end = 0;
         (first = states_find(own, end, CARDS_PER_BLOCK, CARD_IS_DIRTY, true)) < CARDS_PER_BLOCK;) {
        end = states_find(own, first, CARDS_PER_BLOCK, CARD_IS_DIRTY, false);
        visit(range_at(block_address(block) + first * CARD_BYTES, (end - first) * CARD_BYTES),
              context);
    }
}

void cards_clean(struct range blocks, range_visitor *visit, void *context)
{
    uint8_t *all = (uint8_t *)cards.start;
    size_t end = min_size(block_of(blocks.end) * CARDS_PER_BLOCK, covered_cards());
    for (size_t card = block_of(blocks.start) * CARDS_PER_BLOCK;
         (card = states_find(all, card, end, CARD_IS_DIRTY, true)) < end;) {
        size_t block = card / CARDS_PER_BLOCK;
        if (heap.spans[heap.blocks[block].span].holds_old)
            visit_dirty_runs(block, visit, context);
        memset(all + block * CARDS_PER_BLOCK, 0, CARDS_PER_BLOCK);
    }
}

void cards_clean_all(void)
{
    memset((void *)cards.start, 0, covered_cards());
}
