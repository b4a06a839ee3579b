#include "src/dotnet/anchors.h"

void each_marked(marked_visitor *visit, void *context)
{
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;)
        each_marked_in(block_range(span, heap.spans[span].blocks), STATE_ANCHOR, visit, context);
}

static uintptr_t anchor_at_or_below(size_t span, uintptr_t address)
{
    const uint8_t *states = span_states(span);
    size_t count = min_size((address - block_address(span)) / GRANULE + 1, span_slots(span));
    for (size_t index = count; index-- > 0;) {
        uintptr_t object = anchored_object(block_address(span) + index * GRANULE, states[index]);
        if ((states[index] & STATE_ANCHOR) && object <= address)
            return object;
    }
    return 0;
}

/* The byte before the pointer is always the object's, since the header comes first. */
uintptr_t object_around(uintptr_t address)
{
    struct object slot;
    if (!object_find(address - 1, &slot))
        return 0;
    if (!block_is_mixed(&heap.blocks[slot.span]))
        return slot.start + HEADER_BYTES;
    uintptr_t object = anchor_at_or_below(slot.span, address);
    while (object != 0 && object + size_of(object) <= address)
        object += size_of(object);
    return object;
}
