#include "src/alloc/free.h"

#include "src/alloc/allocate.h"
#include "src/base/log.h"
#include "src/collect/collector.h"
#include "src/collect/startup.h"
#include "src/collect/upkeep.h"
#include "src/heap/blocks.h"
#include "src/heap/supply.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"

/* A freed object this large goes back to the system at once. */
#define HUGE_OBJECT (64 * MIB)

/* A large object changes size in these steps, so that most short appends need no lock. */
enum { RESIZING_STEP = 512 };

struct object object_to_change(uintptr_t address, const char *caller)
{
    if (!heap_holds(address))
        log_fatal("%s(%p): the address is not in the heap", caller, (void *)address);
    struct slot slot = slot_at(address);
    const struct thread *self = current.thread;
    const struct bin *bins = self != NULL ? self->cache.owned[slot.block->kind] : NULL;
    const struct bin *bin =
        &(bins != NULL ? bins : no_bins)[size_classes.of_granules[slot.block->granules]];
    struct object object;
    bool in_use = object_find(address, &object);
    if (in_use && object.start != address)
        log_fatal("%s(%p): the address is not the start of a block", caller, (void *)address);
    if (!in_use || !is_live_start(address, slot, bin))
        log_fatal("%s(%p): double free, or a block that was never allocated", caller,
                  (void *)address);
    return object;
}

static void return_to_heap(const struct object *object)
{
    const struct span record = heap.spans[object->span];
    span_free_slots(object->span, slot_at(object->start).index, 1);
    span_refile(object->span);
    if (record.slot_bytes >= HUGE_OBJECT && bits_get(heap_map(MAP_FREE), object->span))
        blocks_release_run(object->span, record.blocks);
}

void free_slowly(uintptr_t address, const char *caller)
{
    struct object object = object_to_change(address, caller);
    unsigned size_class = heap.spans[object.span].size_class;
    /* A thread that is ending, or that is blocked, must leave its cache alone. */
    struct thread *self = current.exiting ? NULL : startup_attach();
    bool has_cache = self != NULL && self->region.depth == 0 && size_class != LARGE_CLASS;
    safepoint_poll(0);

    heap_lock();
    struct bin *bin = has_cache ? cache_open_bin(&self->cache, object.kind, size_class) : NULL;
    if (bin != NULL && bin->free_room == 0)
        bin_spill(bin, false);
    if (bin != NULL && bin->free_room > 0)
        bin_push(bin, address);
    else
        return_to_heap(&object);
    upkeep_trim();
    heap_unlock();
}

static bool resize_large(const struct object *object, size_t bytes)
{
    struct range stale;
    heap_lock();
    if (bytes > heap.spans[object->span].slot_bytes)
        collector_make_way(bytes - object->bytes);
    bool resized = supply_resize_large(object->span, bytes, &stale);
    heap_unlock();
    if (resized && kinds[object->kind].zeroed && !range_is_empty(stale))
        memset((void *)stale.start, 0, range_size(stale));
    return resized;
}

bool resize_in_place(const struct object *object, size_t bytes)
{
    const struct kind *kind = &kinds[object->kind];
    size_t end = object->bytes;
    if (heap.blocks[object->span].granules == 0) {
        if (bytes <= LARGEST_SMALL / 2 || bytes > blocks_capacity() || kind_is_delicate(kind))
            return false;
        size_t rounded = align_up(bytes, RESIZING_STEP);
        if (rounded != object->bytes && !resize_large(object, rounded))
            return false;
        end = min_size(end, rounded);
    } else if (bytes > object->bytes ||
               (bytes < object->bytes / 2 && object->bytes > 2 * GRANULE)) {
        return false;
    }
    size_t kept = bytes - size_classes.padding;
    if (kind->zeroed && kept < end)
        memset((void *)(object->start + kept), 0, end - kept);
    allocation_observe((void *)object->start, kept, NULL);
    return true;
}
