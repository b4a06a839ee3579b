/* The heap is one range of 32 KiB blocks. A span is a run of blocks, cut into equal slots of one
 * kind; a large object is a span with one slot. Objects have no headers. Beside the heap lie:
 *
 *   a descriptor for each block, which takes a marker from any address to its slot;
 *   a state byte for each slot, which says both whether it is in use and whether it is marked.
 *
 * A byte, not a bit, lets markers race without atomic instructions: at worst two of them scan the
 * same object.
 *
 * The heap lock guards all of it, but markers read without the lock and store marks. For their
 * sake no span is destroyed or made hollow while `heap.tracing` is set. Block 0 is never used, so 0
 * means none. */
#ifndef SRC_HEAP_HEAP_H
#define SRC_HEAP_HEAP_H

#include "src/base/bits.h"
#include "src/heap/kinds.h"
#include "src/heap/size_classes.h"

enum state {
    STATE_FREE = 0,
    STATE_YOUNG = 1, /* handed out, or held by a thread to hand out, and not yet marked */
    STATE_EVEN = 2,  /* marked; the two colours take turns, so that marks need no clearing */
    STATE_ODD = 4,
    STATE_KEPT = 8, /* held by a thread when a trace ended; the sweep makes it young again */
    STATE_IN_USE = STATE_YOUNG | STATE_EVEN | STATE_ODD | STATE_KEPT,
    STATE_FREED = 16,     /* a flag: an object of an uncollectable kind may die */
    STATE_MANAGED = 0xe0, /* a managed runtime's flags, which last as long as the colour */
};

/* Times a state, it gives a word of eight such states. */
#define EVERY_BYTE UINT64_C(0x0101010101010101)

enum {
    GRANULES_PER_BLOCK = BLOCK_BYTES / GRANULE,
    RECIPROCAL_SHIFT = 31,
    STATES_UNIT = 64,
    SMALL_PAGE = 4096,
    SCAN_NOTHING = 0,
    SCAN_MOST_WORDS = 64,
    SCAN_BY_KIND = 255,
};

/* In a free block all but `span` is zero, which leads to a state that is always free. */
struct block {
    uint32_t states;     /* in STATES_UNITs; stored last, so the rest is valid when it is not 0 */
    uint32_t span;       /* the first block of the span; itself when free */
    uint32_t reciprocal; /* of `granules`, rounded up; 0 in a large span */
    uint16_t granules;   /* in a slot; 0 in a large span */
    uint8_t kind;
    uint8_t scan; /* how many words of an object to scan, or SCAN_BY_KIND */
};

/* There is one for each block, but only the last two fields are used beyond a span's first. */
struct span {
    size_t slot_bytes;
    size_t object_bytes; /* less than the slot only in a large span */
    uint32_t blocks;
    uint32_t next, previous; /* in a ring of spans that have room; 0 when in none */
    uint32_t rescanned_in;   /* the last cleaning that queued this large object */
    uint16_t free_slots;
    uint16_t first_free; /* no slot below it is free */
    uint8_t size_class;
    uint8_t hollow_pages; /* small ones, given back since slots were last claimed */
    bool holds_old;       /* the last sweep left marked objects */
    bool has_new;         /* slots have been claimed since */
    uint8_t heat;         /* how often the block has been written soon after being protected */
    uint8_t rest;         /* cycles until it is protected again */
};

/* Each has a bit for every block. Those about spans use the bit of the first block. */
enum block_map {
    MAP_FREE,
    MAP_DIRTY, /* free, and not known to be zero; so probably resident */
    MAP_SPANS,
    MAP_YOUNG, /* the span may have unmarked objects, so a minor cycle must sweep it */
    MAP_UNSWEPT,
    MAP_SPARSE,    /* the span is mostly free, and has yet to be made hollow */
    MAP_WATCHED,   /* see kind_is_watched */
    MAP_PROTECTED, /* a hint that writes may fault; changed atomically, as markers set it */
    MAP_COUNT,
};

struct heap {
    _Alignas(CACHE_LINE) uintptr_t base;
    AO_t extent; /* in bytes; the tables cover it before it grows */
    struct block *blocks;
    uint8_t *states;
    struct span *spans;
    uint64_t *maps;
    uintptr_t secret; /* makes the key that a freed object carries */

    _Alignas(CACHE_LINE) uint8_t black; /* the state of a marked object */
    bool tracing;
    size_t used_bytes[2]; /* in slots that are not free; indexed by whether they are scanned */
    size_t claimed_bytes; /* ever; the three totals only grow */
    size_t freed_bytes;
    size_t swept_bytes;
    /* GC_VERIFY's view of slots that a program frees. */
    void (*on_free)(struct range slot);
};

INTERNAL struct heap heap;

static inline size_t heap_extent(void)
{
    return AO_load_acquire(&heap.extent);
}

static inline bool heap_holds(uintptr_t address)
{
    size_t extent = heap_extent();
    return address - heap.base < extent;
}

static inline size_t heap_block_count(void)
{
    return heap_extent() >> BLOCK_SHIFT;
}

static inline size_t heap_used_bytes(void)
{
    return heap.used_bytes[false] + heap.used_bytes[true];
}

/* The states of the objects that a trace has yet to reach. */
static inline uint8_t heap_white(void)
{
    return (uint8_t)((STATE_YOUNG | STATE_EVEN | STATE_ODD) & ~heap.black);
}

static inline struct bits heap_map(enum block_map map)
{
    return (struct bits){heap.maps + map, MAP_COUNT};
}

/* The first block after `block` that is in `map`, or 0. Start from 0. */
static inline size_t heap_next(enum block_map map, size_t block)
{
    size_t count = heap_block_count();
    size_t next = bits_find(heap_map(map), block + 1, count, true);
    return next < count ? next : 0;
}

static inline uintptr_t block_address(size_t block)
{
    return heap.base + (block << BLOCK_SHIFT);
}

static inline size_t block_of(uintptr_t address)
{
    return (address - heap.base) >> BLOCK_SHIFT;
}

static inline struct range block_range(size_t first, size_t count)
{
    return range_at(block_address(first), count << BLOCK_SHIFT);
}

static inline uint8_t *span_states(size_t span)
{
    return heap.states + (size_t)heap.blocks[span].states * STATES_UNIT;
}

static inline size_t span_slots(size_t span)
{
    return size_classes.all[heap.spans[span].size_class].slots;
}

static inline const struct kind *span_kind(size_t span)
{
    return &kinds[heap.blocks[span].kind];
}

static inline size_t *span_used_bytes(size_t span)
{
    return &heap.used_bytes[heap.blocks[span].scan != SCAN_NOTHING];
}

#endif
