/* The life of a span, and of its slots. Everything here needs the heap lock. */
#ifndef SRC_HEAP_SPANS_H
#define SRC_HEAP_SPANS_H

#include "src/heap/object.h"

/* False when out of memory. It may be called again. */
bool spans_start(void);

/* Makes a span, with every slot free, of `count` blocks that have been taken. On failure it gives
 * them back. */
bool span_create(size_t first, size_t count, unsigned kind, unsigned size_class);

/* Moves the end of a large span. Blocks that it gains have been taken. */
void span_resize(size_t span, size_t count);

/* A span of this kind and class that is worth allocating from, or 0. It may be unswept. */
size_t span_with_room(unsigned kind, unsigned size_class);

/* Puts a span where its free slots say that it belongs: with those that have room, with none, or
 * back among the free blocks. */
void span_refile(size_t span);

/* Some slots of one span: those from `first` to `end` whose bits are set. */
struct slot_set {
    uint16_t first;
    uint16_t end;
    uint64_t bits[];
};

static inline struct bits slot_bits(const struct slot_set *set)
{
    return (struct bits){(uint64_t *)set->bits, 1};
}

/* Makes up to `wanted` free slots young, and lists them in `claimed`, which is empty. Returns how
 * many. */
size_t span_claim(size_t span, size_t wanted, struct slot_set *claimed);

/* Makes a run of slots free. Call span_refile afterwards. */
void span_free_slots(size_t span, size_t first, size_t count);

/* Does up to `most` of the freeing that had to wait for a trace to end. None is under way. */
void spans_free_deferred(size_t most);

#endif
