/* The sizes that small objects are rounded up to: every granule up to 256 bytes, then eight steps
 * to each doubling. Up to 4 KiB a power of two is also followed by itself plus a granule, so that
 * it wastes little with its padding byte. */
#ifndef SRC_HEAP_SIZE_CLASSES_H
#define SRC_HEAP_SIZE_CLASSES_H

#include "src/base/basics.h"

enum {
    GRANULE_SHIFT = 4,
    GRANULE = 1 << GRANULE_SHIFT,
    BLOCK_SHIFT = 15,
    BLOCK_BYTES = 1 << BLOCK_SHIFT,
    LARGEST_SMALL = 128 << 10,
    LARGEST_QUICK = 1024, /* requests up to here find their class by one load */
    LARGE_CLASS = 0,      /* an object with a span of its own */
    CLASS_COUNT = 94,
    MOST_SLOTS = BLOCK_BYTES / GRANULE,
};

struct size_class {
    uint32_t slot_bytes;
    uint16_t slots; /* in a span */
    uint16_t blocks;
};

struct size_classes {
    /* A pointer just past an object must not name its neighbour, which takes one spare byte. */
    size_t padding;
    bool none_is_quick; /* `of_request` stays 0, which names a bin that is always empty */
    uint8_t of_request[LARGEST_QUICK + 1]; /* with the padding added; all 0 before start-up */
    uint8_t of_granules[LARGEST_SMALL / GRANULE + 1];
    struct size_class all[CLASS_COUNT];
};

INTERNAL struct size_classes size_classes;

void size_classes_start(void);
void size_classes_set_padding(size_t padding);

/* `bytes` includes any padding, and is LARGEST_SMALL at most. */
static inline unsigned size_class_of(size_t bytes)
{
    return size_classes.of_granules[divide_up(max_size(bytes, 1), GRANULE)];
}

/* The same, but every slot of the class is aligned. `alignment` is BLOCK_BYTES at most. */
unsigned size_class_aligned(size_t bytes, size_t alignment);

#endif
