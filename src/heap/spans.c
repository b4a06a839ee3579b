#include "src/heap/spans.h"

#include "src/base/store.h"
#include "src/base/zone.h"
#include "src/heap/blocks.h"
#include "src/heap/hollows.h"
#include "src/heap/protection.h"

#include <string.h>

/* A span with less than this part of its slots free costs more to reuse than it saves. */
enum { WORTHWHILE_PART = 8 };

static struct zone state_zone;
static size_t state_units_used;

/* Arrays of states that are not in use, by their length. They are all zero, so the links are kept
 * apart: a marker may still read one through a stale address. */
static struct vector spare_states[MOST_SLOTS / STATES_UNIT + 1];

static uint32_t with_room[KIND_COUNT][CLASS_COUNT];

bool spans_start(void)
{
    if (state_zone.capacity == 0)
        zone_create(&state_zone, 16);
    heap.states = (uint8_t *)state_zone.start;
    /* A descriptor that is being filled in can pair any index with array 0. */
    state_units_used = MOST_SLOTS / STATES_UNIT;
    return zone_reach(&state_zone, MOST_SLOTS);
}

/* An address in the tail of a span has the index after the last slot. */
static size_t state_units(unsigned size_class)
{
    const struct size_class *shape = &size_classes.all[size_class];
    bool has_tail = (size_t)shape->slots * shape->slot_bytes != (size_t)shape->blocks * BLOCK_BYTES;
    return divide_up((size_t)shape->slots + has_tail, STATES_UNIT);
}

static uint32_t take_states(size_t units)
{
    struct vector *spares = &spare_states[units];
    if (spares->count > 0)
        return ((const uint32_t *)spares->items)[--spares->count];
    if (!zone_reach(&state_zone, (state_units_used + units) * STATES_UNIT))
        return 0;
    state_units_used += units;
    return (uint32_t)(state_units_used - units);
}

static void give_states(uint32_t states, size_t units)
{
    uint32_t *spare = vector_append(&spare_states[units], sizeof *spare);
    if (spare != NULL)
        *spare = states;
}

static uint8_t scan_of(const struct kind *kind, size_t slot_bytes)
{
    size_t words = slot_bytes / WORD_BYTES;
    if (kind->layout == LAYOUT_NO_POINTERS)
        return SCAN_NOTHING;
    return kind->layout == LAYOUT_CONSERVATIVE && words <= SCAN_MOST_WORDS ? (uint8_t)words
                                                                           : SCAN_BY_KIND;
}

static void describe_blocks(size_t first, size_t end, struct block descriptor)
{
    uint32_t states = descriptor.states;
    descriptor.states = 0;
    footprint.kind_bytes[descriptor.kind] += (end - first) * BLOCK_BYTES;
    for (size_t block = first; block < end; block++) {
        heap.spans[block].heat = heap.spans[block].rest = 0;
        heap.blocks[block] = descriptor;
        AO_int_store_release(&heap.blocks[block].states, states);
    }
}

static void give_blocks(size_t first, size_t count)
{
    footprint.kind_bytes[heap.blocks[first].kind] -= count * BLOCK_BYTES;
    for (size_t block = first; block < first + count; block++)
        heap.blocks[block] = (struct block){.span = (uint32_t)block};
    blocks_give(first, count);
}

bool span_create(size_t first, size_t count, unsigned kind, unsigned size_class)
{
    uint32_t states = take_states(state_units(size_class));
    if (states == 0) {
        blocks_give(first, count);
        return false;
    }
    const struct size_class *shape = &size_classes.all[size_class];
    size_t granules = shape->slot_bytes / GRANULE;
    size_t slot_bytes = size_class == LARGE_CLASS ? count * BLOCK_BYTES : shape->slot_bytes;
    heap.spans[first] = (struct span){
        .slot_bytes = slot_bytes,
        .object_bytes = slot_bytes,
        .blocks = (uint32_t)count,
        .free_slots = shape->slots,
        .size_class = (uint8_t)size_class,
    };
    struct block descriptor = {
        .states = states,
        .span = (uint32_t)first,
        .reciprocal =
            granules == 0 ? 0 : ((UINT32_C(1) << RECIPROCAL_SHIFT) - 1) / (uint32_t)granules + 1,
        .granules = (uint16_t)granules,
        .kind = (uint8_t)kind,
        .scan = scan_of(&kinds[kind], slot_bytes),
    };
    describe_blocks(first, first + count, descriptor);
    bits_set(heap_map(MAP_SPANS), first);
    if (kind_is_watched(&kinds[kind]))
        bits_set(heap_map(MAP_WATCHED), first);
    return true;
}

void span_resize(size_t span, size_t count)
{
    struct span *record = &heap.spans[span];
    size_t bytes = count * BLOCK_BYTES;
    if (count > record->blocks) {
        describe_blocks(span + record->blocks, span + count, heap.blocks[span]);
        heap.claimed_bytes += bytes - record->slot_bytes;
    } else {
        give_blocks(span + count, record->blocks - count);
        heap.freed_bytes += record->slot_bytes - bytes;
    }
    *span_used_bytes(span) += bytes - record->slot_bytes;
    record->slot_bytes = bytes;
    record->blocks = (uint32_t)count;
}

static void destroy(size_t span)
{
    hollows_forget(span);
    give_states(heap.blocks[span].states, state_units(heap.spans[span].size_class));
    bits_clear(heap_map(MAP_SPANS), span);
    bits_clear(heap_map(MAP_YOUNG), span);
    bits_clear(heap_map(MAP_WATCHED), span);
    give_blocks(span, heap.spans[span].blocks);
}

size_t span_with_room(unsigned kind, unsigned size_class)
{
    return with_room[kind][size_class];
}

static uint32_t *ring_of(size_t span)
{
    return &with_room[heap.blocks[span].kind][heap.spans[span].size_class];
}

static void join_ring(size_t span)
{
    uint32_t *head = ring_of(span);
    struct span *record = &heap.spans[span];
    if (*head == 0)
        *head = record->previous = (uint32_t)span;
    record->next = *head;
    record->previous = heap.spans[*head].previous;
    heap.spans[record->previous].next = heap.spans[*head].previous = (uint32_t)span;
}

static void leave_ring(size_t span)
{
    uint32_t *head = ring_of(span);
    struct span *record = &heap.spans[span];
    if (*head == span)
        *head = record->next == span ? 0 : record->next;
    heap.spans[record->previous].next = record->next;
    heap.spans[record->next].previous = record->previous;
    record->next = 0;
}

void span_refile(size_t span)
{
    if (bits_get(heap_map(MAP_UNSWEPT), span))
        return;
    const struct span *record = &heap.spans[span];
    bool empty = record->free_slots == span_slots(span);
    bool doomed = empty && !heap.tracing;
    bool has_room = !doomed && record->size_class != LARGE_CLASS &&
                    record->free_slots > span_slots(span) / WORTHWHILE_PART;
    if (has_room && record->next == 0)
        join_ring(span);
    else if (!has_room && record->next != 0)
        leave_ring(span);
    bool is_sparse = has_room && record->free_slots >= span_slots(span) / 2;
    (is_sparse ? bits_set : bits_clear)(heap_map(MAP_SPARSE), span);
    if (doomed)
        destroy(span);
    else if (empty)
        bits_set(heap_map(MAP_YOUNG), span); /* so that the sweep destroys it */
}

/* Bit i is set when states[i] is free. */
static uint64_t free_among_64(const uint8_t *states)
{
    uint64_t free = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, states + i, sizeof eight);
        /* Adding 15 to four bits carries into the fifth, unless they are zero. */
        uint64_t in_use = ((eight & STATE_IN_USE * EVERY_BYTE) + 15 * EVERY_BYTE) >> 4;
        free |= ((~in_use & EVERY_BYTE) * UINT64_C(0x0102040810204080) >> 56) << i;
    }
    return free;
}

static void make_young_among_64(uint8_t *states, uint64_t chosen)
{
    if (chosen == UINT64_MAX) {
        memset(states, STATE_YOUNG, 64);
        return;
    }
    for (AO_t *eight = (AO_t *)states; chosen != 0; eight++, chosen >>= 8) {
        uint64_t own_bits = (chosen & UINT8_MAX) * EVERY_BYTE & UINT64_C(0x8040201008040201);
        uint64_t young = (own_bits + 0x7f * EVERY_BYTE) >> 7 & EVERY_BYTE;
        /* A marker may be storing into the other bytes. */
        if (heap.tracing)
            AO_or(eight, young);
        else
            AO_store(eight, AO_load(eight) | young);
    }
}

static size_t choose_free_slots(size_t span, size_t wanted, struct slot_set *set)
{
    const struct span *record = &heap.spans[span];
    const size_t slots = span_slots(span);
    const bool all_free = record->free_slots == slots - record->first_free && !heap.tracing;
    size_t found = 0, slot = record->first_free;
    set->first = set->end = (uint16_t)slot;
    if (all_free && slot % 64 == 0) {
        found = align_down(min_size(wanted, slots - slot), 64);
        memset(&set->bits[slot / 64], UINT8_MAX, found / 8);
        slot += found;
        set->end = (uint16_t)slot;
    }
    for (; slot < slots && found < wanted; slot = align_down(slot + 64, 64)) {
        size_t word_start = align_down(slot, 64);
        uint64_t free = bits_mask(slot, slots);
        size_t count = min_size(slots, word_start + 64) - slot;
        if (!all_free) {
            free &= free_among_64(span_states(span) + word_start);
            count = (size_t)__builtin_popcountll(free);
        }
        if (count > wanted - found) {
            free = bits_lowest(free, wanted - found);
            count = (size_t)__builtin_popcountll(free);
            wanted = found + count;
        }
        set->bits[slot / 64] = free;
        if (free != 0)
            set->end = (uint16_t)(word_start + 64 - (size_t)__builtin_clzll(free));
        found += count;
    }
    return found;
}

static void zero_slots(size_t span, const struct slot_set *set)
{
    const size_t slot_bytes = heap.spans[span].slot_bytes;
    for (size_t first, end = set->first;
         (first = bits_find(slot_bits(set), end, set->end, true)) < set->end;) {
        end = bits_find(slot_bits(set), first, set->end, false);
        memset((void *)(block_address(span) + first * slot_bytes), 0, (end - first) * slot_bytes);
    }
}

size_t span_claim(size_t span, size_t wanted, struct slot_set *claimed)
{
    struct span *record = &heap.spans[span];
    const struct kind *kind = span_kind(span);
    size_t count = choose_free_slots(span, wanted, claimed);
    protection_lift(span, record->blocks);
    hollows_forget(span);
    /* Every slot in use of an uncollectable kind is a root, so it must hold nothing stale. */
    if (record->size_class != LARGE_CLASS &&
        (kind_is_delicate(kind) || (kind->uncollectable && kind->zeroed))) {
        zero_slots(span, claimed);
        AO_nop_write();
    }
    uint8_t *states = span_states(span);
    if (count == (size_t)claimed->end - claimed->first)
        memset(states + claimed->first, STATE_YOUNG, count);
    else
        for (size_t word = claimed->first / 64; word * 64 < claimed->end; word++)
            make_young_among_64(states + word * 64, claimed->bits[word]);
    /* A marker that sees a pointer to one of these must see its state too. */
    AO_nop_write();

    /* The count can be too high, if a marker has raced with the freeing of a slot. */
    record->free_slots = count == 0 ? 0 : (uint16_t)excess_over(record->free_slots, count);
    record->first_free = claimed->end;
    record->has_new = true;
    bits_set(heap_map(MAP_YOUNG), span);
    *span_used_bytes(span) += count * record->slot_bytes;
    heap.claimed_bytes += count * record->slot_bytes;
    span_refile(span);
    return count;
}

/* A marker that races with the freeing of a slot can leave it marked. An ordinary object then dies
 * a cycle late, but an uncollectable one never would, so it waits here for the trace to end. */
static struct freed_object *deferred;

static void defer_slots(size_t span, size_t first, size_t count)
{
    for (size_t slot = first; slot < first + count; slot++) {
        uintptr_t start = object_in_span(span, slot).start;
        *(struct freed_object *)start = (struct freed_object){deferred, freed_key(start)};
        deferred = (struct freed_object *)start;
    }
}

void spans_free_deferred(size_t most)
{
    for (; deferred != NULL && most > 0; most--) {
        struct freed_object *object = deferred;
        struct slot slot = slot_at((uintptr_t)object);
        size_t span = slot.block->span;
        deferred = object->next;
        *object = (struct freed_object){0};
        span_free_slots(span, slot.index, 1);
        span_refile(span);
    }
}

void span_free_slots(size_t span, size_t first, size_t count)
{
    if (UNLIKELY(heap.tracing) && span_kind(span)->uncollectable) {
        defer_slots(span, first, count);
        return;
    }
    struct span *record = &heap.spans[span];
    size_t bytes = count * record->slot_bytes;
    if (UNLIKELY(heap.on_free != NULL))
        heap.on_free(range_at(block_address(span) + first * record->slot_bytes, bytes));
    for (size_t slot = first; slot < first + count; slot++)
        AO_char_store(span_states(span) + slot, STATE_FREE);
    record->free_slots = (uint16_t)(record->free_slots + count);
    record->first_free = (uint16_t)min_size(record->first_free, first);
    *span_used_bytes(span) -= bytes;
    heap.freed_bytes += bytes;
}
