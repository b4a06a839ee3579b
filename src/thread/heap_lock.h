/* The one lock, which guards the heap, the registry and a whole pause. A thread that waits for it
 * counts as blocked, so a stop never has to signal it. It nests, since callbacks run under it. */
#ifndef SRC_THREAD_HEAP_LOCK_H
#define SRC_THREAD_HEAP_LOCK_H

#include "src/base/mutex.h"
#include "src/thread/thread.h"

struct heap_mutex {
    _Alignas(CACHE_LINE) struct mutex mutex;
};

INTERNAL struct heap_mutex heap_mutex;

void heap_lock_slowly(void);

static inline bool heap_try_lock(void)
{
    if (current.lock_depth == 0 && !mutex_try_lock(&heap_mutex.mutex))
        return false;
    current.lock_depth++;
    return true;
}

static inline void heap_lock(void)
{
    if (UNLIKELY(!heap_try_lock()))
        heap_lock_slowly();
}

static inline void heap_unlock(void)
{
    if (--current.lock_depth == 0)
        mutex_unlock(&heap_mutex.mutex);
}

/* Whether the caller's own heap_lock lies inside another, such as a callback's or a fork's. No
 * collection may start there. */
static inline bool heap_lock_is_nested(void)
{
    return current.lock_depth > 1;
}

#endif
