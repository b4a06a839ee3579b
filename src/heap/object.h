/* From an address to the object that holds it. None of this needs a lock. */
#ifndef SRC_HEAP_OBJECT_H
#define SRC_HEAP_OBJECT_H

#include "src/heap/heap.h"

struct slot {
    const struct block *block;
    uint8_t *state;
    size_t index;  /* within the span */
    size_t offset; /* of its start, within the heap */
};

/* Any offset below the extent has a slot. One in a free block or in a span's tail is always free.
 * The tables are passed in so that a loop can keep them in registers. */
static ALWAYS_INLINE struct slot slot_in(const struct block *blocks, uint8_t *states, size_t offset)
{
    const struct block *block = &blocks[offset >> BLOCK_SHIFT];
    size_t first_state = (size_t)AO_int_load_acquire(&block->states) * STATES_UNIT;
    size_t first_granule = (size_t)block->span * GRANULES_PER_BLOCK;
    size_t index =
        ((offset >> GRANULE_SHIFT) - first_granule) * block->reciprocal >> RECIPROCAL_SHIFT;
    return (struct slot){block, states + first_state + index, index,
                         (first_granule + index * block->granules) << GRANULE_SHIFT};
}

/* The heap holds `address`. */
static ALWAYS_INLINE struct slot slot_at(uintptr_t address)
{
    return slot_in(heap.blocks, heap.states, address - heap.base);
}

struct object {
    uintptr_t start;
    size_t bytes;
    uint8_t *state;
    size_t span;
    unsigned kind;
};

static inline struct range object_range(const struct object *object)
{
    return range_at(object->start, object->bytes);
}

/* 0 for a free block. */
static inline size_t block_object_bytes(const struct block *block)
{
    if (LIKELY(block->granules != 0))
        return (size_t)block->granules * GRANULE;
    return block->states != 0 ? heap.spans[block->span].object_bytes : 0;
}

/* False when `address` is not within a slot that is in use. */
static inline bool object_find(uintptr_t address, struct object *object)
{
    if (!heap_holds(address))
        return false;
    struct slot slot = slot_at(address);
    if (AO_char_load(slot.state) == STATE_FREE)
        return false;
    const struct block *block = slot.block;
    *object = (struct object){heap.base + slot.offset, block_object_bytes(block), slot.state,
                              block->span, block->kind};
    return true;
}

static inline struct object object_in_span(size_t span, size_t index)
{
    const struct span *record = &heap.spans[span];
    return (struct object){block_address(span) + index * record->slot_bytes, record->object_bytes,
                           span_states(span) + index, span, heap.blocks[span].kind};
}

/* Whether the latest trace lets `address` live. Whatever lies outside the heap always does. */
static inline bool survives(uintptr_t address)
{
    return !heap_holds(address) || (AO_char_load(slot_at(address).state) & heap.black) != 0;
}

/* An object on a thread's free list is still in use, as far as its state goes. It starts with the
 * link and a key, which tells it from a live object. */
struct freed_object {
    struct freed_object *next;
    uintptr_t key;
};

static inline uintptr_t freed_key(uintptr_t start)
{
    return start ^ heap.secret;
}

static inline bool object_is_freed(uintptr_t start)
{
    return ((const struct freed_object *)start)->key == freed_key(start);
}

/* Visits each object whose state has one of the bits in `states`. Hold the heap lock. */
typedef void object_visitor(const struct object *object, void *context);
void span_each_object(size_t span, uint8_t states, object_visitor *visit, void *context);
void heap_each_object(uint8_t states, object_visitor *visit, void *context);

#endif
