/* Finding faults in a program: leaks, call sites, pointer checks and dumps. */
#ifndef GC_PARTS_DEBUGGING_H
#define GC_PARTS_DEBUGGING_H

#include "types.h"

GC_BEGIN_DECLS

/* Nonzero reports unreachable objects that were never freed. Set it before GC_INIT. */
GC_API void GC_set_find_leak(int enable);
GC_API int GC_get_find_leak(void);

/* Each GC_debug_X is GC_X, told where it was called from. Reach them through the upper-case macros
 * with GC_DEBUG defined, and use one family throughout an object's life. */

#define GC_EXTRAS __FILE__, __LINE__
#define GC_EXTRA_PARAMS const char *file, int line

GC_API void *GC_debug_malloc(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_atomic(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_uncollectable(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_atomic_uncollectable(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_ignore_off_page(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_atomic_ignore_off_page(size_t size, GC_EXTRA_PARAMS) GC_ALLOCATES(1);
GC_API void *GC_debug_malloc_stubborn(size_t size, GC_EXTRA_PARAMS) GC_ATTR_DEPRECATED;
GC_API void *GC_debug_realloc(void *object, size_t size, GC_EXTRA_PARAMS) GC_ATTR_ALLOC_SIZE(2);
GC_API char *GC_debug_strdup(const char *string, GC_EXTRA_PARAMS) GC_ATTR_MALLOC;
GC_API char *GC_debug_strndup(const char *string, size_t limit, GC_EXTRA_PARAMS)
    GC_ATTR_NONNULL(1) GC_ATTR_MALLOC;

/* The plain functions of the same names, for objects from those allocators. */
GC_API void GC_debug_free(void *object);
GC_API void GC_debug_register_displacement(size_t offset);
GC_API void GC_debug_change_stubborn(const void *object) GC_ATTR_DEPRECATED;
GC_API void GC_debug_end_stubborn_change(const void *object) GC_ATTR_NONNULL(1);
GC_API void GC_debug_ptr_store_and_dirty(void *slot, const void *value);

/* Debugging allocation with the signatures of malloc and realloc, and so with no call site. */
GC_API void *GC_debug_malloc_replacement(size_t size) GC_ALLOCATES(1);
GC_API void *GC_debug_realloc_replacement(void *object, size_t size) GC_ATTR_ALLOC_SIZE(2);

/* Pointer checks. Each returns its first argument, after calling its print procedure if the check
 * fails. The default procedures abort. */

/* Checks that both addresses are in one object, or that neither is in the heap. */
GC_API void *GC_same_obj(void *first, void *second);
GC_API void (*GC_same_obj_print_proc)(void *first, void *second);

/* Checks that the collector would see a pointer stored at this address. If in doubt, it passes. */
GC_API void *GC_is_visible(void *address);
GC_API void (*GC_is_visible_print_proc)(void *address);

/* Checks that a pointer into the heap is at an offset that keeps its object alive. */
GC_API void *GC_is_valid_displacement(void *pointer);
GC_API void (*GC_is_valid_displacement_print_proc)(void *pointer);

/* Move *pointer by some bytes, checked by GC_same_obj. They return its new and its old value. */
GC_API void *GC_pre_incr(void **pointer, ptrdiff_t bytes) GC_ATTR_NONNULL(1);
GC_API void *GC_post_incr(void **pointer, ptrdiff_t bytes) GC_ATTR_NONNULL(1);

/* Prints the collector's state. */
GC_API void GC_dump(void);

/* The same under a title, which may be NULL. It takes no lock, so a debugger can call it. */
GC_API void GC_dump_named(const char *title);

/* Prints the heap's blocks. */
GC_API void GC_dump_regions(void);

/* Prints the registered finalizers and weak links. */
GC_API void GC_dump_finalization(void);

GC_END_DECLS

#endif
