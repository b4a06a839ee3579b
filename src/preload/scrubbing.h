/* A block that is reused keeps stale words, and through them each leaked block may retain the one
 * before it. Zeroing prevents that, but a program without leaks should not pay for it. So blocks
 * are zeroed in short spells, which cut any such chain, and all the time once a collection has
 * reclaimed some. The switch is the `zeroed` of KIND_MALLOC; calloc must not rely on it.
 *
 * Threads race on all of this, which only moves the edges of a spell. */
#ifndef SRC_PRELOAD_SCRUBBING_H
#define SRC_PRELOAD_SCRUBBING_H

#include "src/heap/kinds.h"

static inline bool scrubbing_is_on(void)
{
    return kinds[KIND_MALLOC].zeroed;
}

/* The calling thread needs a new run, or a large block, for a request of `bytes`. */
void scrubbing_count_refill(size_t bytes);

/* It has zeroed a block from its free list. */
void scrubbing_count_reuse(void);

#endif
