/* A block that is reused keeps stale words, and through them each leaked block may retain the one
 * before it. Zeroing prevents that, but a program without leaks should not pay for it. So blocks
 * are zeroed for a short while after each collection, which cuts any such chain, and for as long as
 * collections reclaim some. The switch is the `zeroed` of KIND_MALLOC; calloc must not rely on it.
 */
#ifndef SRC_PRELOAD_SCRUBBING_H
#define SRC_PRELOAD_SCRUBBING_H

#include "src/heap/kinds.h"

/* Needs the heap lock. */
void scrubbing_start(void);

static inline bool scrubbing_is_on(void)
{
    return kinds[KIND_MALLOC].zeroed;
}

/* Counts bytes that have been zeroed towards the end of the short while. */
void scrubbing_count(size_t bytes);

#endif
