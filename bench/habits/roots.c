/* Programs whose roots outweigh their heaps. */
#include "bench/habits/habits.h"

enum { FRAME_BYTES = 256, MOST_RANGES = 2000, RANGE_SLOTS = 64 };

static uint64_t descend(size_t depth)
{
    if (depth == 0)
        return 0;
    const Cell *volatile local = cons(depth, NULL);
    uint64_t checksum = mix(descend(depth - 1), check_countdown(countdown(10)));
    require(local->value == depth, "a frame keeps its object");
    return checksum;
}

static void *recurse(void *depth_then_checksum)
{
    uint64_t *value = depth_then_checksum, checksum = 0;
    for (size_t round = 0; round < 6; round++)
        checksum = mix(checksum, descend(*value));
    *value = checksum;
    return NULL;
}

uint64_t run_recursion(double scale)
{
    uint64_t value = scaled(200000, scale);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (value + 4096) * FRAME_BYTES);
    require(pthread_create(&thread, &attributes, recurse, &value) == 0, "a thread starts");
    pthread_join(thread, NULL);
    return value;
}

/* Ranges of malloc's memory, as the stacks of coroutines are. libgc has room for 2,048. */
uint64_t run_ranges(double scale)
{
    const size_t slots = scaled(RANGE_SLOTS, scale), stride = 2 * slots;
    Cell **memory = calloc(MOST_RANGES * stride, sizeof *memory);
    require(memory != NULL, "there is enough memory");
    for (size_t range = 0; range < MOST_RANGES; range++)
        GC_add_roots(&memory[range * stride], &memory[range * stride + slots]);
    return replace_at_random(memory, MOST_RANGES, stride, scale);
}
