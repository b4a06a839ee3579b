/* How .NET objects lie in the heap.
 *
 * The runtime cuts objects of any size from an allocation context. So a mixed span has slots of one
 * granule, a context is a run of them, and marking an object marks every granule that it touches.
 * Sweeping, counting and reuse then work as for any span. Larger objects have a slot each.
 *
 * The granule that holds an object's type word belongs to that object alone. Its state is the
 * object's mark, and is flagged as an anchor. Every marked object has an anchor, and so does the
 * first object of each hole that is handed out; other young ones are found by walking from there.
 */
#ifndef SRC_DOTNET_ANCHORS_H
#define SRC_DOTNET_ANCHORS_H

#include "src/dotnet/layout.h"
#include "src/heap/object.h"

enum {
    STATE_HAS_REFERENCES = 32, /* set on an anchor when its object is scanned */
    STATE_ANCHOR = 64,
    STATE_SECOND_WORD = 128, /* the type word is the slot's second, not its first */
};

_Static_assert((STATE_HAS_REFERENCES | STATE_ANCHOR | STATE_SECOND_WORD) == STATE_MANAGED,
               "the heap keeps these flags");

static inline uint8_t anchor_for(uintptr_t object)
{
    return (uint8_t)(STATE_ANCHOR | (object & WORD_BYTES) * (STATE_SECOND_WORD / WORD_BYTES));
}

static inline uintptr_t anchored_object(uintptr_t slot, uint8_t state)
{
    return slot + (state & STATE_SECOND_WORD ? WORD_BYTES : 0);
}

static inline bool block_is_mixed(const struct block *block)
{
    return block->granules == 1;
}

/* The first index from `from` whose state has the single bit `flag`, or lacks it; or `end`. */
static inline size_t states_find(const uint8_t *states, size_t from, size_t end, uint8_t flag,
                                 bool present)
{
    const uint64_t flags = flag * EVERY_BYTE;
    const uint64_t flip = present ? 0 : UINT64_MAX;
    if (from >= end)
        return end;
    size_t at = align_down(from, 8);
    uint64_t matching = (AO_load((const AO_t *)(states + at)) ^ flip) & flags << from % 8 * 8;
    while (matching == 0) {
        if ((at += 8) >= end)
            return end;
        matching = (AO_load((const AO_t *)(states + at)) ^ flip) & flags;
    }
    return min_size(at + (size_t)__builtin_ctzll(matching) / 8, end);
}

typedef void marked_visitor(uintptr_t object, void *context);

/* Visits the marked objects that overlap `part`, which lies in one span, and whose anchors have
 * `flag`. */
static ALWAYS_INLINE void each_marked_in(struct range part, uint8_t flag, marked_visitor *visit,
                                         void *context)
{
    const uint8_t black = heap.black;
    const struct slot slot = slot_at(part.start);
    const uint8_t *states = slot.state - slot.index;
    const size_t span = slot.block->span, end = slot_at(part.end - 1).index + 1;
    const size_t slot_bytes = heap.spans[span].slot_bytes;
    const uintptr_t base = block_address(span);
    size_t index = slot.index;
    while (index > 0 && AO_char_load(&states[index]) == black) {
        bool all_eight = index % 8 == 7 && index > 7 &&
                         AO_load((const AO_t *)&states[index - 7]) == black * EVERY_BYTE;
        index -= all_eight ? 8 : 1;
    }
    for (; (index = states_find(states, index, end, flag, true)) < end; index++) {
        uint8_t state = AO_char_load(&states[index]);
        if (state & black)
            visit(anchored_object(base + index * slot_bytes, state), context);
    }
}

/* The rest need the world stopped. */

void each_marked(marked_visitor *visit, void *context);

/* The object that an interior pointer points into or just past, or 0 if it is not in the heap. */
uintptr_t object_around(uintptr_t address);

#endif
