/* Acting on an object's death: finalizers, weak links and toggle references.
 *
 * When a collection finds an object unreachable, it clears the short links to it and queues its
 * finalizer. Long links are cleared only once no finalizer can bring the object back. */
#ifndef GC_PARTS_FINALIZATION_H
#define GC_PARTS_FINALIZATION_H

#include "types.h"

GC_BEGIN_DECLS

/* Finalizers. */

/* Runs once, outside the lock. It may allocate, make its object reachable again, and leave by
 * longjmp or an exception. */
typedef void (*GC_finalization_proc)(void *object, void *data);

/* Gives an object a finalizer in place of any that it had; NULL removes it. The previous finalizer
 * and data go to the last two arguments, unless those are NULL. `data` is a root until the
 * finalizer has run. An address outside the heap is ignored.
 *
 * If one dead object points to another, the first is finalized first, and the second after a later
 * collection. An object on a cycle is therefore never finalized. */
GC_API void GC_register_finalizer(void *object, GC_finalization_proc finalizer, void *data,
                                  GC_finalization_proc *old_finalizer, void **old_data)
    GC_ATTR_NONNULL(1);

/* The same, but an object's pointers to itself do not count as a cycle. */
GC_API void GC_register_finalizer_ignore_self(void *object, GC_finalization_proc finalizer,
                                              void *data, GC_finalization_proc *old_finalizer,
                                              void **old_data) GC_ATTR_NONNULL(1);

/* The same, but this object delays no other's finalizer, so cycles do no harm. */
GC_API void GC_register_finalizer_no_order(void *object, GC_finalization_proc finalizer, void *data,
                                           GC_finalization_proc *old_finalizer, void **old_data)
    GC_ATTR_NONNULL(1);

/* The same as GC_register_finalizer, but this object also waits for unordered ones that point to
 * it. */
GC_API void GC_register_finalizer_unreachable(void *object, GC_finalization_proc finalizer,
                                              void *data, GC_finalization_proc *old_finalizer,
                                              void **old_data) GC_ATTR_NONNULL(1);

/* Those four again, for objects from the debugging allocators. */
GC_API void GC_debug_register_finalizer(void *object, GC_finalization_proc finalizer, void *data,
                                        GC_finalization_proc *old_finalizer, void **old_data)
    GC_ATTR_NONNULL(1);
GC_API void GC_debug_register_finalizer_ignore_self(void *object, GC_finalization_proc finalizer,
                                                    void *data, GC_finalization_proc *old_finalizer,
                                                    void **old_data) GC_ATTR_NONNULL(1);
GC_API void GC_debug_register_finalizer_no_order(void *object, GC_finalization_proc finalizer,
                                                 void *data, GC_finalization_proc *old_finalizer,
                                                 void **old_data) GC_ATTR_NONNULL(1);
GC_API void GC_debug_register_finalizer_unreachable(void *object, GC_finalization_proc finalizer,
                                                    void *data, GC_finalization_proc *old_finalizer,
                                                    void **old_data) GC_ATTR_NONNULL(1);

/* Runs the queued finalizers, and returns how many ran. */
GC_API int GC_invoke_finalizers(void);

/* Whether any finalizer is queued. */
GC_API int GC_should_invoke_finalizers(void);

/* Nonzero leaves finalizers to GC_invoke_finalizers. By default, allocation and GC_gcollect run
 * them too. */
GC_API void GC_set_finalize_on_demand(int enable);
GC_API int GC_get_finalize_on_demand(void);

/* With finalization on demand, told that finalizers are queued: outside the lock, and at most once
 * for each collection. NULL for none. */
typedef void (*GC_finalizer_notifier_proc)(void);
GC_API void GC_set_finalizer_notifier(GC_finalizer_notifier_proc notifier);
GC_API GC_finalizer_notifier_proc GC_get_finalizer_notifier(void);

/* Asks libgc to keep what an object points to until its unordered finalizer has run. Gleaner always
 * does. */
GC_API void GC_set_java_finalization(int enable);
GC_API int GC_get_java_finalization(void);

/* Told of each object as its finalizer is queued, under the lock. NULL for none. */
typedef void (*GC_await_finalize_proc)(void *object);
GC_API void GC_set_await_finalize_proc(GC_await_finalize_proc callback);
GC_API GC_await_finalize_proc GC_get_await_finalize_proc(void);

/* Weak links. A link is an aligned word that the collector sets to zero when its target dies. It
 * must not keep the target alive itself: put it in an atomic object, or hide the pointer. Read a
 * hidden one inside GC_call_with_alloc_lock. A link inside an object that dies is forgotten. */

/* Clears *link when `target`, the start of an object, becomes unreachable. Returns GC_SUCCESS,
 * GC_NO_MEMORY, GC_UNIMPLEMENTED while finding leaks, or GC_DUPLICATE after giving a registered
 * link its new target. */
GC_API int GC_general_register_disappearing_link(void **link, const void *target) GC_ATTR_NONNULL(1)
    GC_ATTR_NONNULL(2);

/* The same, with the object that holds the link as the target. This breaks a finalizer cycle. */
GC_API int GC_register_disappearing_link(void **link) GC_ATTR_NONNULL(1);

/* Moves a registration, and writes to neither word. Returns GC_SUCCESS, GC_NOT_FOUND, or
 * GC_DUPLICATE if `new_link` is another registered link. */
GC_API int GC_move_disappearing_link(void **link, void **new_link) GC_ATTR_NONNULL(2);

/* Forgets a link. Returns 1 if it was registered, and otherwise 0. */
GC_API int GC_unregister_disappearing_link(void **link);

/* The same operations on long links, which stay set while a finalizer can reach the target. */
GC_API int GC_register_long_link(void **link, const void *target) GC_ATTR_NONNULL(1)
    GC_ATTR_NONNULL(2);
GC_API int GC_move_long_link(void **link, void **new_link) GC_ATTR_NONNULL(2);
GC_API int GC_unregister_long_link(void **link);

/* A pointer in a form that the collector does not recognise, and back again. */
typedef GC_word GC_hidden_pointer;
#define GC_HIDE_POINTER(pointer) (~(GC_hidden_pointer)(pointer))
#define GC_REVEAL_POINTER(hidden) ((void *)GC_HIDE_POINTER(hidden))

#if defined(I_HIDE_POINTERS) || defined(GC_I_HIDE_POINTERS)
#  define HIDE_POINTER(pointer) GC_HIDE_POINTER(pointer)
#  define REVEAL_POINTER(hidden) GC_REVEAL_POINTER(hidden)
#endif

/* Toggle references, for objects that are shared with a reference-counting system. Before each
 * collection, a callback says whether that system still needs each one. */

typedef enum { GC_TOGGLE_REF_DROP, GC_TOGGLE_REF_STRONG, GC_TOGGLE_REF_WEAK } GC_ToggleRefStatus;

/* Decides for one object, under the lock and with the world running. NULL for none. */
typedef GC_ToggleRefStatus (*GC_toggleref_func)(void *object);
GC_API void GC_set_toggleref_func(GC_toggleref_func callback);
GC_API GC_toggleref_func GC_get_toggleref_func(void);

/* Has the callback, if one is set, decide for this object until it is dropped or dies. Returns
 * GC_SUCCESS or GC_NO_MEMORY. */
GC_API int GC_toggleref_add(void *object, int is_strong) GC_ATTR_NONNULL(1);

GC_END_DECLS

#endif
