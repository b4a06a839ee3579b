/* The upper-case interface. Each macro is the function of the same name, or its debugging twin if
 * GC_DEBUG is defined, so that one flag switches a whole program. */
#ifndef GC_PARTS_MACROS_H
#define GC_PARTS_MACROS_H

#include "allocation.h"
#include "debugging.h"
#include "finalization.h"
#include "roots.h"

/* GC_TWIN names one of the pair. GC_AT_SITE also calls it, with the call site if it takes one. */
#ifdef GC_DEBUG
#  define GC_TWIN(name) GC_debug_##name
#  define GC_AT_SITE(name, a) GC_debug_##name(a, GC_EXTRAS)
#  define GC_AT_SITE2(name, a, b) GC_debug_##name(a, b, GC_EXTRAS)
#  define GC_LINK_TARGET(object) GC_base((void *)(object))
#else
#  define GC_TWIN(name) GC_##name
#  define GC_AT_SITE(name, a) GC_##name(a)
#  define GC_AT_SITE2(name, a, b) GC_##name(a, b)
#  define GC_LINK_TARGET(object) (object)
#endif

#ifdef GC_DEBUG_REPLACEMENT
#  define GC_MALLOC(size) GC_debug_malloc_replacement(size)
#  define GC_REALLOC(object, size) GC_debug_realloc_replacement(object, size)
#else
#  define GC_MALLOC(size) GC_AT_SITE(malloc, size)
#  define GC_REALLOC(object, size) GC_AT_SITE2(realloc, object, size)
#endif
#define GC_MALLOC_ATOMIC(size) GC_AT_SITE(malloc_atomic, size)
#define GC_MALLOC_UNCOLLECTABLE(size) GC_AT_SITE(malloc_uncollectable, size)
#define GC_MALLOC_ATOMIC_UNCOLLECTABLE(size) GC_AT_SITE(malloc_atomic_uncollectable, size)
#define GC_MALLOC_IGNORE_OFF_PAGE(size) GC_AT_SITE(malloc_ignore_off_page, size)
#define GC_MALLOC_ATOMIC_IGNORE_OFF_PAGE(size) GC_AT_SITE(malloc_atomic_ignore_off_page, size)
#define GC_STRDUP(string) GC_AT_SITE(strdup, string)
#define GC_STRNDUP(string, limit) GC_AT_SITE2(strndup, string, limit)
#define GC_FREE(object) GC_TWIN(free)(object)

/* One object of a type, or NULL. */
#define GC_NEW(type) ((type *)GC_MALLOC(sizeof(type)))
#define GC_NEW_ATOMIC(type) ((type *)GC_MALLOC_ATOMIC(sizeof(type)))
#define GC_NEW_UNCOLLECTABLE(type) ((type *)GC_MALLOC_UNCOLLECTABLE(sizeof(type)))

#define GC_REGISTER_FINALIZER(object, finalizer, data, old_finalizer, old_data)                    \
  GC_TWIN(register_finalizer)(object, finalizer, data, old_finalizer, old_data)
#define GC_REGISTER_FINALIZER_IGNORE_SELF(object, finalizer, data, old_finalizer, old_data)        \
  GC_TWIN(register_finalizer_ignore_self)(object, finalizer, data, old_finalizer, old_data)
#define GC_REGISTER_FINALIZER_NO_ORDER(object, finalizer, data, old_finalizer, old_data)           \
  GC_TWIN(register_finalizer_no_order)(object, finalizer, data, old_finalizer, old_data)
#define GC_REGISTER_FINALIZER_UNREACHABLE(object, finalizer, data, old_finalizer, old_data)        \
  GC_TWIN(register_finalizer_unreachable)(object, finalizer, data, old_finalizer, old_data)

#define GC_GENERAL_REGISTER_DISAPPEARING_LINK(link, target)                                        \
  GC_general_register_disappearing_link(link, GC_LINK_TARGET(target))
#define GC_REGISTER_LONG_LINK(link, target) GC_register_long_link(link, GC_LINK_TARGET(target))
#define GC_REGISTER_DISPLACEMENT(offset) GC_TWIN(register_displacement)(offset)

#define GC_END_STUBBORN_CHANGE(object) GC_TWIN(end_stubborn_change)(object)
#define GC_PTR_STORE_AND_DIRTY(slot, value) GC_TWIN(ptr_store_and_dirty)(slot, value)
#define GC_MALLOC_STUBBORN(size) GC_MALLOC(size)
#define GC_NEW_STUBBORN(type) GC_NEW(type)
#define GC_CHANGE_STUBBORN(object) GC_change_stubborn(object)

/* Pointer arithmetic and stores, checked under GC_DEBUG. They may evaluate `p` twice. */
#if defined(GC_DEBUG) && defined(__GNUC__)
#  define GC_CHECKED_STEP(step, p, n)                                                              \
    ((__typeof__(p))step((void **)&(p), (ptrdiff_t)(n) * (ptrdiff_t)sizeof *(p)))
#  define GC_PTR_ADD(p, n) ((__typeof__(p))GC_same_obj((p) + (n), (p)))
#  define GC_PRE_INCR(p, n) GC_CHECKED_STEP(GC_pre_incr, p, n)
#  define GC_POST_INCR(p) GC_CHECKED_STEP(GC_post_incr, p, 1)
#  define GC_POST_DECR(p) GC_CHECKED_STEP(GC_post_incr, p, -1)
#  define GC_PTR_STORE(slot, value)                                                                \
    (*(void **)GC_is_visible((void *)(slot)) = GC_is_valid_displacement((void *)(value)))
#else
#  define GC_PTR_ADD(p, n) ((p) + (n))
#  define GC_PRE_INCR(p, n) ((p) += (n))
#  define GC_POST_INCR(p) ((p)++)
#  define GC_POST_DECR(p) ((p)--)
#  define GC_PTR_STORE(slot, value) (*(void **)(slot) = (void *)(value))
#endif

#endif
