/* Buffers from 16 KiB to 4 MiB, filled and kept for a while. One in four may hold pointers. */
#include "bench/collect/workloads.h"

enum { WINDOW = 48, SMALLEST = 16 << 10, DOUBLINGS = 8, STRIDE = 4096 };

typedef struct {
    unsigned char *bytes;
    size_t size;
    unsigned char fill;
} Buffer;

static Buffer receive(Random *random)
{
    size_t size = (size_t)SMALLEST << random_below(random, DOUBLINGS);
    size += random_below(random, size);
    Buffer buffer = {.size = size, .fill = (unsigned char)(1 + random_below(random, 255))};
    buffer.bytes = random_below(random, 4) == 0 ? GC_MALLOC(size) : GC_MALLOC_ATOMIC(size);
    memset(buffer.bytes, buffer.fill, size);
    return buffer;
}

static uint64_t inspect(const Buffer *buffer)
{
    for (size_t i = 0; i < buffer->size; i += STRIDE)
        require(buffer->bytes[i] == buffer->fill, "a buffer keeps its contents");
    return buffer->size + buffer->fill;
}

uint64_t run_buffers(double scale)
{
    Random random = {7};
    Buffer *window = GC_MALLOC(WINDOW * sizeof(Buffer));
    uint64_t checksum = 0;
    for (size_t step = scaled(6000, scale); step > 0; step--) {
        Buffer *slot = &window[random_below(&random, WINDOW)];
        checksum = mix(checksum, inspect(slot));
        *slot = receive(&random);
    }
    return checksum;
}
