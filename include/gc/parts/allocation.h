/* Getting, resizing and freeing objects.
 *
 * An ordinary object starts as zeros, is scanned for pointers, and is reclaimed once nothing points
 * to it. An "atomic" one is never scanned and starts with any contents. An "uncollectable" one
 * lives until GC_free. When memory runs out, an allocator returns what the out-of-memory handler
 * does: NULL by default. */
#ifndef GC_PARTS_ALLOCATION_H
#define GC_PARTS_ALLOCATION_H

#include "types.h"

GC_BEGIN_DECLS

/* An ordinary object. */
GC_API void *GC_malloc(size_t size) GC_ALLOCATES(1);

/* An object for data with no pointers: strings, pixels, numbers. */
GC_API void *GC_malloc_atomic(size_t size) GC_ALLOCATES(1);

/* A zeroed object that is a root until it is freed. */
GC_API void *GC_malloc_uncollectable(size_t size) GC_ALLOCATES(1);

/* An object that is neither scanned nor collected, like one from malloc. */
GC_API void *GC_malloc_atomic_uncollectable(size_t size) GC_ALLOCATES(1);

/* GC_malloc and GC_malloc_atomic, with a promise to keep a pointer into the first 256 bytes. */
GC_API void *GC_malloc_ignore_off_page(size_t size) GC_ALLOCATES(1);
GC_API void *GC_malloc_atomic_ignore_off_page(size_t size) GC_ALLOCATES(1);

/* An ordinary object at a multiple of `alignment`, which is a power of two. */
GC_API void *GC_memalign(size_t alignment, size_t size) GC_ALLOCATES(2);

/* The same in the style of POSIX: returns 0, EINVAL or ENOMEM. */
GC_API int GC_posix_memalign(void **result, size_t alignment, size_t size) GC_ATTR_NONNULL(1);

/* An atomic copy of a string. NULL gives NULL. */
GC_API char *GC_strdup(const char *string) GC_ATTR_MALLOC;

/* An atomic copy of at most `limit` characters, always terminated. */
GC_API char *GC_strndup(const char *string, size_t limit) GC_ATTR_MALLOC GC_ATTR_NONNULL(1);

/* Several ordinary objects of one size, as a list that is linked through their first words. */
GC_API void *GC_malloc_many(size_t size);
#define GC_NEXT(object) (*(void **)(object))

/* Resizes an object and keeps its kind. If it moves, the old one is freed; if memory runs out, the
 * old one is untouched. A null object means GC_malloc, and a size of 0 means GC_free. */
GC_API void *GC_realloc(void *object, size_t size) GC_ATTR_ALLOC_SIZE(2);

/* Frees an object at once, given its start. NULL is ignored. Remove any finalizer, and any weak
 * link inside the object, first. */
GC_API void GC_free(void *object);

/* The start of the object that holds this address, or NULL if none does. */
GC_API void *GC_base(void *address);

/* The usable size of an object, given its start. It is at least the size that was asked for. */
GC_API size_t GC_size(const void *object) GC_ATTR_NONNULL(1);

/* Whether this address is in the collected heap. Cheaper than GC_base, and less exact. */
GC_API int GC_is_heap_ptr(const void *address);

/* Keeps an object reachable up to this point, even if the compiler sees no later use of it. */
GC_API void GC_noop1(GC_word value);
#ifdef __GNUC__
#  define GC_reachable_here(pointer) __asm__ __volatile__("" : : "r"(pointer) : "memory")
#else
#  define GC_reachable_here(pointer) GC_noop1((GC_word)(pointer))
#endif

/* libgc's manual write barrier. Gleaner learns of writes from the kernel, and needs no call. */

/* Reports that a pointer was stored in this object. */
GC_API void GC_end_stubborn_change(const void *object) GC_ATTR_NONNULL(1);

/* Stores a pointer in `slot`, and reports it. */
GC_API void GC_ptr_store_and_dirty(void *slot, const void *value);

/* The same as GC_malloc. */
GC_API void *GC_malloc_stubborn(size_t size) GC_ATTR_DEPRECATED;

/* Does nothing. */
GC_API void GC_change_stubborn(const void *object) GC_ATTR_DEPRECATED;

GC_END_DECLS

#endif
