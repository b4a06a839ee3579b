#include "src/heap/size_classes.h"

#include <string.h>

enum { MOST_SPAN_BLOCKS = 16, EVERY_GRANULE_UP_TO = 256, PADDED_POWERS_UP_TO = 4096 };

struct size_classes size_classes;

static size_t next_size(size_t size)
{
    if (size < EVERY_GRANULE_UP_TO || (is_power_of_two(size) && size <= PADDED_POWERS_UP_TO))
        return size + GRANULE;
    size_t step = ((size_t)1 << (63 - __builtin_clzll(size))) / 8;
    return align_down(size + step, step);
}

/* The shortest span that wastes a sixteenth at most. */
static struct size_class class_for(size_t size)
{
    size_t blocks = divide_up(size, BLOCK_BYTES);
    while (blocks < MOST_SPAN_BLOCKS && blocks * BLOCK_BYTES % size > blocks * BLOCK_BYTES / 16)
        blocks++;
    return (struct size_class){(uint32_t)size, (uint16_t)(blocks * BLOCK_BYTES / size),
                               (uint16_t)blocks};
}

void size_classes_start(void)
{
    size_classes.all[LARGE_CLASS].slots = 1;
    size_t below = 0;
    for (unsigned index = 1; index < CLASS_COUNT; index++) {
        size_t size = next_size(below);
        size_classes.all[index] = class_for(size);
        memset(&size_classes.of_granules[below / GRANULE + 1], (int)index,
               (size - below) / GRANULE);
        below = size;
    }
}

void size_classes_set_padding(size_t padding)
{
    size_classes.padding = padding;
    for (size_t request = 0; request <= LARGEST_QUICK; request++)
        size_classes.of_request[request] =
            size_classes.none_is_quick ? 0 : (uint8_t)size_class_of(request + padding);
}

unsigned size_class_aligned(size_t bytes, size_t alignment)
{
    unsigned index = size_class_of(bytes);
    while (size_classes.all[index].slot_bytes % alignment != 0)
        index++;
    return index;
}
