/* Heaps of awkward shapes. */
#include "bench/habits/habits.h"

/* Text and arrays that grow by GC_REALLOC, a few bytes or a half at a time. */
uint64_t run_append(double scale)
{
    Random random = {1};
    uint64_t checksum = 0;
    for (size_t round = 0; round < 60; round++) {
        const size_t words = 1 + random_below(&random, scaled(100000, scale));
        char *text = GC_MALLOC_ATOMIC(1);
        Cell **cells = GC_MALLOC(sizeof *cells);
        for (size_t i = 0, length = 0, capacity = 1; i < words; i++, length += 6) {
            text = GC_REALLOC(text, length + 7);
            memcpy(text + length, "gleam ", 7);
            if (i == capacity)
                cells = GC_REALLOC(cells, (capacity += capacity / 2 + 4) * sizeof *cells);
            cells[i] = cons(i, NULL);
        }
        require(strlen(text) == 6 * words && cells[words / 2]->value == words / 2,
                "what is appended stays");
        checksum = mix(checksum, words);
    }
    return checksum;
}

/* Frames of several megabytes, each made from the one before. */
uint64_t run_images(double scale)
{
    Random random = {2};
    unsigned char *history[4] = {0};
    uint64_t checksum = 0;
    for (size_t frame = 0; frame < 400; frame++) {
        const size_t bytes = scaled((1 + random_below(&random, 8)) << 20, scale);
        unsigned char *pixels = GC_MALLOC_ATOMIC(bytes), **oldest = &history[frame % 4];
        memset(pixels, (int)(frame % 251), bytes);
        require(*oldest == NULL || **oldest == (frame - 4) % 251, "a frame keeps its pixels");
        *oldest = pixels;
        checksum = mix(checksum, pixels[bytes - 1]);
    }
    return checksum;
}

/* Each phase uses a size of its own, and leaves a few survivors all over its memory. */
uint64_t run_phases(double scale)
{
    Cell *survivors = NULL;
    size_t kept = 0;
    for (size_t size = 32; size <= 1024; size += size / 4) {
        Cell *phase = NULL;
        for (size_t count = scaled(30000000, scale) / size; count > 0; count--) {
            Cell *cell = GC_MALLOC(size), **list = count % 200 == 0 ? &survivors : &phase;
            *cell = (Cell){*list, list == &survivors ? ++kept : 0};
            *list = cell;
        }
        escape(phase);
    }
    return check_countdown(survivors);
}

typedef struct Syntax {
    struct Syntax *operands[2];
    const char *name;
} Syntax;

static Syntax *parse(Random *random, size_t nodes)
{
    if (nodes == 0)
        return NULL;
    Syntax *node = GC_NEW(Syntax);
    node->name = GC_STRDUP(&"an_identifier_of_some_length"[random_below(random, 24)]);
    size_t left = nodes / 4 + random_below(random, (nodes + 1) / 2);
    node->operands[0] = parse(random, left);
    node->operands[1] = parse(random, nodes - 1 - left);
    return node;
}

static size_t name_lengths(const Syntax *node)
{
    return node == NULL ? 0
                        : strlen(node->name) + name_lengths(node->operands[0]) +
                              name_lengths(node->operands[1]);
}

/* Like a compiler's front end: all that is allocated lives to the end. */
uint64_t run_ramp(double scale)
{
    Random random = {3};
    return name_lengths(parse(&random, scaled(2000000, scale)));
}

/* Objects with pointers, from 16 bytes to 64 KiB, with random lifetimes. */
uint64_t run_sizes(double scale)
{
    Random random = {4};
    const size_t count = scaled(6000, scale);
    Cell **live = GC_MALLOC(count * sizeof *live);
    uint64_t checksum = 0;
    for (size_t step = scaled(150000, scale); step > 0; step--) {
        size_t least = (size_t)16 << random_below(&random, 12), at = random_below(&random, count);
        require(live[at] == NULL || live[at]->next->value == at, "an object keeps its child");
        live[at] = GC_MALLOC(least + random_below(&random, least));
        live[at]->next = cons(at, NULL);
        checksum = mix(checksum, at);
    }
    return checksum;
}

/* One long list in no order of addresses, which no marker can prefetch or share. */
uint64_t run_chain(double scale)
{
    Random random = {5};
    const size_t length = scaled(500000, scale);
    Cell **cells = GC_MALLOC(length * sizeof *cells);
    for (size_t i = 0; i < length; i++) {
        size_t other = random_below(&random, i + 1);
        cells[i] = cells[other];
        cells[other] = GC_NEW(Cell);
    }
    Cell *list = NULL;
    for (size_t i = 0; i < length; list = cells[i], cells[i++] = NULL)
        *cells[i] = (Cell){list, i + 1};
    uint64_t checksum = churn(scaled(6000000, scale));
    return mix(checksum, check_countdown(list));
}
