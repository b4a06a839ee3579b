/* Explicit freeing. An object goes on the thread's own list, and half of a full list goes back to
 * the heap, so that spans empty without a collection. */
#ifndef SRC_ALLOC_FREE_H
#define SRC_ALLOC_FREE_H

#include "src/thread/thread.h"

/* The rest of free_object. `caller` names the function for a message. */
void free_slowly(uintptr_t address, const char *caller);

/* The bin for a small slot in the calling thread's cache. A large one gets a bin with no room. */
static ALWAYS_INLINE struct bin *bin_of_slot(struct slot slot)
{
    return cache_bin(current.cache, slot.block->kind,
                     size_classes.of_granules[slot.block->granules]);
}

/* Whether `address` is the start of an object that has been handed out, and not freed since. */
static ALWAYS_INLINE bool is_live_start(uintptr_t address, struct slot slot, const struct bin *bin)
{
    return address == heap.base + slot.offset && AO_char_load(slot.state) != STATE_FREE &&
           !object_is_freed(address) && !bin_withholds(bin, slot);
}

/* The heap holds `address`. Unless it is a live object's start, this ends the program. */
static ALWAYS_INLINE void free_object(uintptr_t address, const char *caller)
{
    struct slot slot = slot_at(address);
    struct bin *bin = bin_of_slot(slot);
    if (LIKELY(bin->free_room > 0 && is_live_start(address, slot, bin)))
        bin_push(bin, address);
    else
        free_slowly(address, caller);
}

/* Finds the live object that starts at `address`, or ends the program with a message. */
struct object object_to_change(uintptr_t address, const char *caller);

/* Gives an object room for `bytes`, padding included, where it lies, if that is possible and wastes
 * little. Whatever it gains or loses is zeroed if its kind is. */
bool resize_in_place(const struct object *object, size_t bytes);

#endif
