#include "src/heap/object.h"

#include <string.h>

void span_each_object(size_t span, uint8_t states, object_visitor *visit, void *context)
{
    const uint8_t *state = span_states(span);
    const uint64_t in_every_byte = states * EVERY_BYTE;
    for (size_t first = 0, slots = span_slots(span); first < slots; first += sizeof(uint64_t)) {
        uint64_t eight;
        memcpy(&eight, state + first, sizeof eight);
        for (size_t index = first; (eight &= in_every_byte) != 0; index++, eight >>= 8) {
            if ((uint8_t)eight != 0) {
                struct object object = object_in_span(span, index);
                visit(&object, context);
            }
        }
    }
}

void heap_each_object(uint8_t states, object_visitor *visit, void *context)
{
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;)
        span_each_object(span, states, visit, context);
}
