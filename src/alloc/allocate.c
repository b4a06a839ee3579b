#include "src/alloc/allocate.h"

#include "src/base/client.h"
#include "src/base/log.h"
#include "src/collect/collector.h"
#include "src/collect/finalizers.h"
#include "src/collect/startup.h"
#include "src/collect/upkeep.h"
#include "src/heap/blocks.h"
#include "src/heap/supply.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"

#include <errno.h>

/* Finalizers may free what other finalizers wait for, so it can take a few collections. */
enum { MOST_RECOVERIES = 4, LIST_BYTES = 2048 };

struct allocation_observer allocation_observer;

size_t allocate_padded(size_t bytes)
{
    startup_ensure();
    return saturating_add(bytes, size_classes.padding);
}

static struct thread *ready_thread(void)
{
    struct thread *self = startup_attach();
    if (UNLIKELY(self != NULL && self->region.depth > 0 && current.cache == &no_cache))
        region_end_early(self);
    return self;
}

/* Finalizers never run inside malloc, whose caller may hold any lock. */
static bool may_finalize(unsigned kind)
{
    return kind != KIND_MALLOC;
}

/* Returns whether trying again could help. */
static bool recover(unsigned kind, unsigned attempt)
{
    heap_lock();
    cache_flush(&thread_self()->cache);
    bool collected = attempt < MOST_RECOVERIES + GC_max_retries && collector_collect(NULL);
    heap_unlock();
    bool finalizing = finalizers_are_ready() && may_finalize(kind);
    upkeep_attend(may_finalize(kind));
    return attempt == 0 || (collected && (finalizing || attempt == 1 || attempt <= GC_max_retries));
}

static bool bin_is_stocked(struct bin *bin)
{
    return bin->free_list != NULL || bin_has_run(bin) || bin_next_run(bin);
}

static bool claim_window(struct bin *bin)
{
    return allocation_observer.claim_window != NULL ? allocation_observer.claim_window(bin)
                                                    : bin_claim_window(bin);
}

static struct bin *visit_heap(struct thread *self, unsigned kind, unsigned size_class)
{
    heap_lock();
    struct bin *bin = cache_open_bin(&self->cache, kind, size_class);
    if (bin != NULL && bin_is_used_up(bin)) {
        collector_make_way(bin->window->appetite);
        /* A callback of the collection may have allocated. */
        if (bin_is_used_up(bin) && !claim_window(bin))
            bin = NULL;
    }
    heap_unlock();
    return bin;
}

/* A bin with a run or a freed object, or NULL. */
static struct bin *stocked_bin(unsigned kind, unsigned size_class)
{
    for (unsigned attempt = 0;;) {
        struct thread *self = ready_thread();
        if (self == NULL)
            return NULL;
        struct bin *bin = cache_restore(&self->cache, kind, size_class);
        safepoint_poll(0);
        if (bin_is_stocked(bin))
            return bin;
        /* Finalizers come first: afterwards they could take what has just been claimed. */
        upkeep_attend(may_finalize(kind));
        if ((self = ready_thread()) == NULL)
            return NULL;
        bin = visit_heap(self, kind, size_class);
        if (bin != NULL && !finalizers_are_ready())
            return bin_is_stocked(bin) ? bin : NULL;
        if (bin != NULL)
            upkeep_attend(may_finalize(kind));
        else if (!recover(kind, attempt++))
            return NULL;
    }
}

static ALWAYS_INLINE void *take_from(struct bin *bin, unsigned kind, bool zeroed)
{
    bool is_reused = bin->free_list != NULL;
    void *object = is_reused ? bin_pop(bin) : bin_bump(bin);
    /* A run of a kind that is zeroed is so already. */
    if (kinds[kind].zeroed ? is_reused : zeroed)
        memset(object, 0, bin->slot_bytes);
    return object;
}

static NOINLINE void *take_observed(struct bin *bin, unsigned kind, bool zeroed, size_t bytes)
{
    struct bin *source = bin->free_list == NULL ? bin : NULL;
    return allocation_observe(take_from(bin, kind, zeroed), bytes, source);
}

static size_t without_padding(size_t bytes)
{
    return excess_over(bytes, size_classes.padding);
}

static void *allocate_large(struct request request)
{
    if (request.bytes > blocks_capacity() || request.alignment > blocks_capacity())
        return NULL;
    for (unsigned attempt = 0; ready_thread() != NULL; attempt++) {
        safepoint_poll(0);
        struct range stale;
        heap_lock();
        collector_make_way(request.bytes);
        uintptr_t object = supply_large(request.kind, request.bytes, request.alignment, &stale);
        heap_unlock();
        if (object != 0) {
            if ((request.zeroed || kinds[request.kind].zeroed) && !range_is_empty(stale))
                memset((void *)stale.start, 0, range_size(stale));
            upkeep_attend(may_finalize(request.kind));
            return allocation_observe((void *)object, without_padding(request.bytes), NULL);
        }
        if (!recover(request.kind, attempt))
            break;
    }
    return NULL;
}

static void *allocate_small(struct request request)
{
    unsigned size_class = request.alignment > GRANULE
                              ? size_class_aligned(request.bytes, request.alignment)
                              : size_class_of(request.bytes);
    struct bin *bin = stocked_bin(request.kind, size_class);
    if (bin == NULL)
        return NULL;
    return take_observed(bin, request.kind, request.zeroed, without_padding(request.bytes));
}

void *allocate_or_null(struct request request)
{
    int *error = &errno;
    int saved_errno = *error;
    void *object = NULL;
    if (startup_ensure()) {
        request.bytes = max_size(request.bytes, 1);
        bool is_small = request.bytes <= LARGEST_SMALL && request.alignment <= BLOCK_BYTES;
        object = is_small ? allocate_small(request) : allocate_large(request);
    }
    /* Nothing would tell the collector when this thread has gone. */
    if (UNLIKELY(current.exiting) && current.lock_depth == 0)
        thread_detach();
    *error = object != NULL ? saved_errno : ENOMEM;
    return object;
}

static NOINLINE void *allocate_or_handle(size_t bytes, unsigned kind)
{
    void *object =
        allocate_or_null((struct request){.bytes = allocate_padded(bytes), .kind = kind});
    return object != NULL || kind == KIND_MALLOC ? object : GC_oom_fn(bytes);
}

void *allocate_slowly(size_t bytes, unsigned kind)
{
    if (LIKELY(bytes < LARGEST_SMALL && AO_int_load(&GC_stop_requested) == 0)) {
        struct bin *bin =
            cache_bin(current.cache, kind, size_class_of(bytes + size_classes.padding));
        if (LIKELY(bin_is_stocked(bin))) {
            if (UNLIKELY(allocation_observer.allocated != NULL) &&
                (allocation_observer.sees_all || bin->free_list != NULL))
                return take_observed(bin, kind, false, bytes);
            return take_from(bin, kind, false);
        }
    }
    return allocate_or_handle(bytes, kind);
}

/* The objects are linked and published while they still count as the bin's. */
static size_t prepend_run(struct bin *bin, void **list, size_t most_bytes)
{
    void *first = NULL, **last = &first;
    size_t bytes = 0;
    uint64_t run = bin->run;
    for (; run != 0 && bytes < most_bytes; run &= run - 1, bytes += bin->slot_bytes) {
        *last = (void *)(bin->run_base + (size_t)__builtin_ctzll(run) * bin->slot_bytes);
        last = *last;
    }
    *last = *list;
    AO_store_release((AO_t *)list, (AO_t)first);
    AO_compiler_barrier();
    bin->run = run;
    return bytes;
}

void allocate_many(size_t bytes, unsigned kind, void **list)
{
    struct bin *bin = NULL;
    if (bytes <= LIST_BYTES && startup_ensure())
        bin = stocked_bin(kind, size_class_of(bytes));
    if (bin == NULL || bin->free_list != NULL) {
        void **only = bin != NULL ? take_observed(bin, kind, false, bytes)
                      : bytes > LIST_BYTES
                          ? allocate_or_null((struct request){.bytes = bytes, .kind = kind})
                          : NULL;
        if (only != NULL)
            *only = NULL;
        *list = only;
        return;
    }
    *list = NULL;
    bool (*const next_run)(struct bin *) = allocation_observer.next_run_of_list;
    size_t taken = 0;
    do
        taken += prepend_run(bin, list, next_run != NULL ? LIST_BYTES - taken : SIZE_MAX);
    while (taken < LIST_BYTES && (next_run != NULL ? next_run(bin) : bin_next_run(bin)));
    for (void **each = *list; each != NULL; each = allocation_observer.sees_all ? *each : NULL)
        allocation_observe(each, bytes, bin);
}
