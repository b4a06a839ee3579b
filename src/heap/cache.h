/* What a thread allocates from, with no lock and no atomic instruction. It has a bin for each kind
 * and size class, and a bin holds three things:
 *
 *   a window     slots of one span, claimed in one visit to the heap;
 *   a run        up to 64 of them, as the bits of a word, zeroed and ready for the fast path;
 *   a free list  objects that this thread has freed.
 *
 * The fast path bumps through a run by its bits, so scattered slots cost no more branches than
 * adjacent ones.
 *
 * A thread can be stopped between any two instructions of the inline functions below, and loses
 * nothing: it keeps all three across a collection. What it has yet to hand out is in at least one
 * of them, and an object that is in none is in one of its registers. */
#ifndef SRC_HEAP_CACHE_H
#define SRC_HEAP_CACHE_H

#include "src/heap/spans.h"

#include <string.h>

struct window {
    struct window *next; /* among those of the cache */
    struct bin *bin;
    uint32_t appetite; /* bytes to claim next time; it grows, so that idle bins hold little */
    uint32_t list_capacity;
    bool has_spilled;  /* since the list was last empty */
    uint8_t run_reach; /* in slots */
    uint8_t kind;
    uint8_t size_class;
    uint8_t samples; /* these two are the profile's */
    size_t until_sample;
    struct slot_set *slots; /* those not yet moved to a run; every other bit is clear */
};

struct bin {
    uint64_t run;
    uintptr_t run_base; /* the slot of its bit 0 */
    struct freed_object *free_list;
    struct window *window; /* NULL until the bin is first used */
    uint32_t slot_bytes;
    uint32_t free_room; /* how many more the list may take */
    uint32_t span;      /* of the window */
    uint32_t run_word;  /* the run's place among the window's bits */
};

struct cache {
    /* What the fast paths use. A kind's entry is either its `owned` one or `no_bins`, which sends
     * every call down the slow path. */
    struct bin *bins[KIND_COUNT];
    struct bin *owned[KIND_COUNT];
    struct window *windows;
    size_t list_growth; /* in bytes */
};

/* Always empty, and never written. */
INTERNAL struct bin no_bins[CLASS_COUNT];
INTERNAL struct cache no_cache;

static ALWAYS_INLINE struct bin *cache_bin(const struct cache *cache, unsigned kind,
                                           unsigned size_class)
{
    return (struct bin *)AO_load((const AO_t *)&cache->bins[kind]) + size_class;
}

static ALWAYS_INLINE bool bin_has_run(const struct bin *bin)
{
    return bin->run != 0;
}

static ALWAYS_INLINE void *bin_bump(struct bin *bin)
{
    uint64_t run = bin->run;
    uintptr_t object = bin->run_base + (uint32_t)__builtin_ctzll(run) * bin->slot_bytes;
    /* The address must be in a register before the slot leaves the run. */
    __asm__ volatile("" : "+r"(object) : : "memory");
    bin->run = run & (run - 1);
    return (void *)object;
}

/* The list is not empty. All of the object but its first two words is as it was freed. */
static ALWAYS_INLINE void *bin_pop(struct bin *bin)
{
    struct freed_object *object = bin->free_list;
    bin->free_list = object->next;
    bin->free_room++;
    AO_compiler_barrier();
    *object = (struct freed_object){0};
    return object;
}

/* The list has room. */
static ALWAYS_INLINE void bin_push(struct bin *bin, uintptr_t start)
{
    struct freed_object *object = (struct freed_object *)start;
    *object = (struct freed_object){bin->free_list, freed_key(start)};
    AO_compiler_barrier();
    bin->free_list = object;
    bin->free_room--;
}

/* Whether a slot, which its state shows as in use, is one that this bin has yet to hand out. */
static ALWAYS_INLINE bool bin_withholds(const struct bin *bin, struct slot slot)
{
    if (slot.block->span != bin->span)
        return false;
    uint64_t run = slot.index / 64 == bin->run_word ? bin->run : 0;
    return (run | bin->window->slots->bits[slot.index / 64]) >> slot.index % 64 & 1;
}

static inline bool bin_is_used_up(const struct bin *bin)
{
    return bin->run == 0 &&
           (bin->window == NULL || bin->window->slots->first >= bin->window->slots->end);
}

/* Replaces a run that is empty. False when the window is used up. */
bool bin_next_run(struct bin *bin);

void cache_create(struct cache *cache);

/* Sends the thread down the slow path, from outside; and brings it back, from inside. */
void cache_divert(struct cache *cache);
static inline struct bin *cache_restore(struct cache *cache, unsigned kind, unsigned size_class)
{
    if (cache->owned[kind] != NULL)
        AO_store((AO_t *)&cache->bins[kind], (AO_t)cache->owned[kind]);
    return cache_bin(cache, kind, size_class);
}

/* The rest need the heap lock. */

/* A bin that is ready for use, or NULL. */
struct bin *cache_open_bin(struct cache *cache, unsigned kind, unsigned size_class);

/* Replaces a window that is used up. False when the heap has no room. */
bool bin_claim_window(struct bin *bin);

/* Hands half of the free list, or all of it, back to the heap. */
void bin_spill(struct bin *bin, bool all);

/* Hands back everything that the cache holds. */
void cache_flush(struct cache *cache);
void cache_destroy(struct cache *cache);

/* Makes what a stopped thread holds survive the sweep. Call it after the trace: marking those slots
 * before it would hide the children of an object that is allocated meanwhile. */
void cache_keep(const struct cache *cache);

#endif
