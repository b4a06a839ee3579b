/* Objects whose first word points to a type record, such as a vtable. The record's second word is
 * the object's descriptor (see gc_mark.h). */
#ifndef GC_GCJ_H
#define GC_GCJ_H

#include "gc.h"

GC_BEGIN_DECLS

/* Call this before the allocators. It installs `procedure`, a GC_mark_proc, at an index below
 * GC_RESERVED_MARK_PROCS. The procedure marks the debugging objects, for which its `env` is 1. */
GC_API void GC_init_gcj_malloc(int index, void *procedure);

/* A zeroed object with `type` in its first word. */
GC_API void *GC_gcj_malloc(size_t size, void *type) GC_ATTR_ALLOC_SIZE(1);

/* The same, with a promise to keep a pointer near its start. */
GC_API void *GC_gcj_malloc_ignore_off_page(size_t size, void *type) GC_ATTR_ALLOC_SIZE(1);

/* The same, for debugging: the procedure marks it, whatever its descriptor says. */
GC_API void *GC_debug_gcj_malloc(size_t size, void *type, GC_EXTRA_PARAMS) GC_ATTR_ALLOC_SIZE(1);

/* The kinds of the plain objects and of the debugging ones. */
GC_API int GC_gcj_kind;
GC_API int GC_gcj_debug_kind;

#define GC_GCJ_MALLOC(size, type) GC_AT_SITE2(gcj_malloc, size, type)
#ifdef GC_DEBUG
#  define GC_GCJ_MALLOC_IGNORE_OFF_PAGE(size, type) GC_GCJ_MALLOC(size, type)
#else
#  define GC_GCJ_MALLOC_IGNORE_OFF_PAGE(size, type) GC_gcj_malloc_ignore_off_page(size, type)
#endif

GC_END_DECLS

#endif
