/* The lock, stacks and blocking calls; then, with GC_THREADS, all that concerns several threads. */
#ifndef GC_PARTS_THREADS_H
#define GC_PARTS_THREADS_H

#include "collection.h"
#include "types.h"

GC_BEGIN_DECLS

/* The GC_call_with functions and GC_do_blocking return what the function that they call does. */
typedef void *(*GC_fn_type)(void *data);

/* Calls a function under the lock, where no collection can clear a link or run a mark procedure. */
GC_API void *GC_call_with_alloc_lock(GC_fn_type function, void *data) GC_ATTR_NONNULL(1);

/* Calls a function that leaves the heap, and pointers to it, alone. Collections meanwhile neither
 * interrupt this thread nor scan the function's frames. */
GC_API void *GC_do_blocking(GC_fn_type function, void *data) GC_ATTR_NONNULL(1);

/* From inside GC_do_blocking, calls a function that may use the heap again. The two nest. */
GC_API void *GC_call_with_gc_active(GC_fn_type function, void *data) GC_ATTR_NONNULL(1);

/* The bottom of a stack is the end that holds its oldest frame: its highest address. */
struct GC_stack_base {
    void *mem_base;
};

/* Asks the system for the bottom of this thread's stack. Returns GC_SUCCESS or GC_UNIMPLEMENTED. */
GC_API int GC_get_stack_base(struct GC_stack_base *bottom) GC_ATTR_NONNULL(1);

/* Calls a function with a bottom that covers its own frame, and all that it calls. */
typedef void *(*GC_stack_base_func)(struct GC_stack_base *bottom, void *data);
GC_API void *GC_call_with_stack_base(GC_stack_base_func function, void *data) GC_ATTR_NONNULL(1);

/* Gets the bottom that the collector has on record for this thread. Returns the thread's handle. */
GC_API void *GC_get_my_stackbottom(struct GC_stack_base *bottom) GC_ATTR_NONNULL(1);

/* Changes that record, as at a switch of coroutines. A null handle means this thread. Once the
 * collector has started, the caller must hold the lock. */
GC_API void GC_set_stackbottom(void *handle, const struct GC_stack_base *bottom) GC_ATTR_NONNULL(2);

/* Says that the collector may start threads of its own to help with marking. */
GC_API void GC_start_mark_threads(void);

#ifdef GC_THREADS

/* Take and release the lock. */
GC_API void GC_alloc_lock(void);
GC_API void GC_alloc_unlock(void);

/* libgc needs this before the first GC_register_my_thread. */
GC_API void GC_allow_register_threads(void);

/* Registers a thread that the redirected functions did not start. Returns GC_SUCCESS, after which
 * the thread should unregister before it ends, or GC_DUPLICATE. */
GC_API int GC_register_my_thread(const struct GC_stack_base *bottom) GC_ATTR_NONNULL(1);

/* Says that this thread is done with the heap and holds no pointer to it. Returns GC_SUCCESS. */
GC_API int GC_unregister_my_thread(void);

/* Whether this thread is registered. */
GC_API int GC_thread_is_registered(void);

/* Describes this thread's ordinary stack and its signal stack. Gleaner finds both itself. */
GC_API void GC_register_altstack(void *stack, GC_word stack_size, void *altstack,
                                 GC_word altstack_size);

/* Takes the lock and stops every other thread, until GC_start_world_external. */
GC_API void GC_stop_world_external(void);
GC_API void GC_start_world_external(void);

/* The signal that stops a thread, or -1 on a system with no signals. Set it before GC_INIT. */
GC_API void GC_set_suspend_signal(int number);
GC_API int GC_get_suspend_signal(void);

/* The signal with which libgc restarts a thread. Gleaner never sends it. */
GC_API void GC_set_thr_restart_signal(int number);
GC_API int GC_get_thr_restart_signal(void);

/* How many threads may mark, counting the one that collects; 0 leaves it to the collector. Set it
 * before GC_INIT. */
GC_API void GC_set_markers_count(unsigned count);

/* The number of threads that help with marking. */
GC_API int GC_get_parallel(void);

/* Told as a collection stops or restarts each thread, under the lock. NULL for none. */
typedef void (*GC_on_thread_event_proc)(GC_EventType event, void *thread_id);
GC_API void GC_set_on_thread_event(GC_on_thread_event_proc callback);
GC_API GC_on_thread_event_proc GC_get_on_thread_event(void);

#else
#  define GC_alloc_lock() (void)0
#  define GC_alloc_unlock() (void)0
#endif

GC_END_DECLS

#endif
