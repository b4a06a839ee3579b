/* All of the collector's memory lies in one range of addresses, cut into zones. A zone is an array
 * that never moves: it is mapped from its start, as far as it has been needed. */
#ifndef SRC_BASE_ZONE_H
#define SRC_BASE_ZONE_H

#include "src/base/basics.h"

struct zone {
    uintptr_t start;
    size_t capacity;
    size_t mapped;
    size_t small_bytes; /* huge pages start here, so that a small program stays small */
    bool executable;
};

/* Claims the range. False if the system has no room for it. */
bool zones_start(void);

/* The whole range. Nothing in it is a root. */
struct range zones_space(void);

/* Gives the zone one part in `parts` of the space. Call it under the heap lock. */
void zone_create(struct zone *zone, size_t parts);

bool zone_grow(struct zone *zone, size_t bytes);

/* Makes sure that the first `bytes` are mapped. New memory is zero. */
static inline bool zone_reach(struct zone *zone, size_t bytes)
{
    return LIKELY(bytes <= zone->mapped) || zone_grow(zone, bytes);
}

/* Gives back the pages from offset `from` on. Their contents become undefined. */
void zone_discard(const struct zone *zone, size_t from);

#endif
