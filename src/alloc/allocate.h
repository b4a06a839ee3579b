/* Allocation. Every entry point inlines the same fast path, of about a dozen instructions: find the
 * class, find the thread's bin, compare, bump. All else is in one slow path. */
#ifndef SRC_ALLOC_ALLOCATE_H
#define SRC_ALLOC_ALLOCATE_H

#include "src/thread/thread.h"

/* The rest of `allocate`. */
void *allocate_slowly(size_t bytes, unsigned kind);

/* An object of at least `bytes`, plus any padding. Out of memory it collects, runs finalizers and
 * tries again; then it returns what the program's handler does, with no lock held. */
static ALWAYS_INLINE void *allocate(size_t bytes, unsigned kind)
{
    if (LIKELY(bytes <= LARGEST_QUICK)) {
        struct bin *bin = cache_bin(current.cache, kind, size_classes.of_request[bytes]);
        if (LIKELY(bin_has_run(bin)))
            return bin_bump(bin);
    }
    return allocate_slowly(bytes, kind);
}

struct request {
    size_t bytes;     /* with any padding */
    size_t alignment; /* a power of two, or 0 */
    unsigned kind;
    bool zeroed; /* even if the kind is not */
};

/* The same, except that it never calls the handler: it returns NULL and sets errno to ENOMEM. */
void *allocate_or_null(struct request request);

/* Stores a list of objects of at least `bytes`, with no padding, linked through their first words;
 * or NULL. A collection sees either the list or none of its objects handed out. */
void allocate_many(size_t bytes, unsigned kind, void **list);

/* The slow path's hooks, all zero unless the heap is being inspected. */
struct allocation_observer {
    /* Stands for bin_claim_window. */
    bool (*claim_window)(struct bin *bin);
    /* Sees at least each object that is large, reused, resized in place, or the first of its
     * window. `bytes` has no padding; `source` is NULL unless it came from a run. Returns it. */
    void *(*allocated)(void *object, size_t bytes, struct bin *source);
    /* It sees all the rest too, given size_classes.none_is_quick. */
    bool sees_all;
    /* Stands for bin_next_run in allocate_many, which then may stop in the middle of a run. */
    bool (*next_run_of_list)(struct bin *bin);
};

INTERNAL struct allocation_observer allocation_observer;

static ALWAYS_INLINE void *allocation_observe(void *object, size_t bytes, struct bin *source)
{
    if (LIKELY(allocation_observer.allocated == NULL) || object == NULL)
        return object;
    return allocation_observer.allocated(object, bytes, source);
}

/* Starts the collector if need be, for the sake of a correct answer. */
size_t allocate_padded(size_t bytes);

#endif
