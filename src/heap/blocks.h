/* Which blocks are free, and their memory. Everything here needs the heap lock. */
#ifndef SRC_HEAP_BLOCKS_H
#define SRC_HEAP_BLOCKS_H

#include "src/heap/heap.h"

struct footprint {
    size_t span_bytes;
    size_t hollow_bytes; /* the part of them that has been given back */
    size_t dirty_bytes;
    size_t untouched_bytes; /* at the top of the heap, never used */
    size_t limit;           /* on the extent; SIZE_MAX for none */
    size_t goal;            /* past this, resident free memory is given up for each new block */
    size_t traded_bytes;    /* how much of free blocks has gone that way, ever */
    size_t kind_bytes[KIND_COUNT]; /* their sum is span_bytes */
};

INTERNAL struct footprint footprint;

static inline size_t footprint_resident(void)
{
    return footprint.span_bytes - footprint.hollow_bytes + footprint.dirty_bytes;
}

/* A preloaded collector may still be serving a client of libgc, which expects what it would get if
 * it were linked. */
static inline bool footprint_has_much_malloc(void)
{
    return footprint.kind_bytes[KIND_MALLOC] >= footprint.span_bytes / 8;
}

static inline size_t footprint_of_layout(enum layout layout)
{
    size_t bytes = 0;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        bytes += kinds[kind].layout == layout ? footprint.kind_bytes[kind] : 0;
    return bytes;
}

/* The heap's size as libgc reports it: all but what was given back. */
static inline size_t footprint_heap_size(void)
{
    return footprint.span_bytes + footprint.dirty_bytes + footprint.untouched_bytes;
}

/* Call it before any other zone is created. */
void blocks_start(void);

/* No object can be larger. */
size_t blocks_capacity(void);

struct block_request {
    size_t count;
    size_t alignment; /* in bytes */
};

/* The lowest run of blocks that are all in `map`, which is MAP_FREE or MAP_DIRTY. 0 if none. */
size_t blocks_find(enum block_map map, struct block_request request);

/* Extends the heap by at least `count` blocks. */
bool blocks_grow(size_t count);

/* Extends it until blocks_find can meet the request. */
bool blocks_grow_for(struct block_request request);

/* Takes free blocks. Returns the part of them that may not be zero. */
struct range blocks_take(size_t first, size_t count);

void blocks_give(size_t first, size_t count);

/* Gives the memory of up to `bytes` of free blocks back to the system, from the top down. Returns
 * how much went. */
size_t blocks_release(size_t bytes);

/* The same for one run of free blocks. */
size_t blocks_release_run(size_t first, size_t count);

#endif
