/* Asking for, preventing and watching collections. Allocation starts them when they are due, so a
 * program may ignore all of this. */
#ifndef GC_PARTS_COLLECTION_H
#define GC_PARTS_COLLECTION_H

#include "types.h"

GC_BEGIN_DECLS

/* Collects the whole heap now, unless collection is disabled. */
GC_API void GC_gcollect(void);

/* Collects without asking the stop function, then gives all free memory back to the system. */
GC_API void GC_gcollect_and_unmap(void);

/* Does some collection work if any is due. Returns nonzero while more remains. */
GC_API int GC_collect_a_little(void);

/* Returns nonzero to abandon a collection. It runs under the lock, perhaps with the world stopped,
 * and must leave the heap alone. */
typedef int (*GC_stop_func)(void);

/* Collects the whole heap unless `stop` objects. Returns 1 if it finished, and otherwise 0. */
GC_API int GC_try_to_collect(GC_stop_func stop) GC_ATTR_NONNULL(1);

/* The stop function of GC_gcollect and of automatic collections. Lack of memory overrides it. */
GC_API void GC_set_stop_func(GC_stop_func stop) GC_ATTR_NONNULL(1);
GC_API GC_stop_func GC_get_stop_func(void);

/* Forbids all collection, explicit too, until the matching GC_enable. Pairs nest. */
GC_API void GC_disable(void);
GC_API void GC_enable(void);

/* Whether a GC_disable is outstanding. */
GC_API int GC_is_disabled(void);

/* Nonzero stops allocation from starting collections. GC_gcollect still works. */
GC_API void GC_set_disable_automatic_collection(int disable);
GC_API int GC_get_disable_automatic_collection(void);

/* Asks for minor and concurrent collections, where the system can report written pages. */
GC_API void GC_enable_incremental(void);

/* Whether incremental mode is on. */
GC_API int GC_is_incremental_mode(void);

/* In incremental mode, starts a collection even if none is due. */
GC_API void GC_start_incremental_collection(void);

/* The memory that incremental mode makes read-only, as a set of these bits. */
GC_API int GC_incremental_protection_needs(void);
#define GC_PROTECTS_NONE 0
#define GC_PROTECTS_POINTER_HEAP 1
#define GC_PROTECTS_PTRFREE_HEAP 2
#define GC_PROTECTS_STATIC_DATA 4
#define GC_PROTECTS_STACK 8

/* The steps of a collection. The last two go to the thread callback only. */
typedef enum {
    GC_EVENT_START,
    GC_EVENT_MARK_START,
    GC_EVENT_MARK_END,
    GC_EVENT_RECLAIM_START,
    GC_EVENT_RECLAIM_END,
    GC_EVENT_END,
    GC_EVENT_PRE_STOP_WORLD,
    GC_EVENT_POST_STOP_WORLD,
    GC_EVENT_PRE_START_WORLD,
    GC_EVENT_POST_START_WORLD,
    GC_EVENT_THREAD_SUSPENDED,
    GC_EVENT_THREAD_UNSUSPENDED
} GC_EventType;

/* Told of each step, under the lock and perhaps with the world stopped. NULL for none. */
typedef void (*GC_on_collection_event_proc)(GC_EventType event);
GC_API void GC_set_on_collection_event(GC_on_collection_event_proc callback);
GC_API GC_on_collection_event_proc GC_get_on_collection_event(void);

/* Told of the heap's new size when it changes, under the lock. NULL for none. */
typedef void (*GC_on_heap_resize_proc)(GC_word new_size);
GC_API void GC_set_on_heap_resize(GC_on_heap_resize_proc callback);
GC_API GC_on_heap_resize_proc GC_get_on_heap_resize(void);

GC_END_DECLS

#endif
