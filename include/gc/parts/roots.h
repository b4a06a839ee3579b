/* Where the collector looks for pointers, and what it takes for one.
 *
 * By default it scans every thread's registers, stack and thread-local data, the static data of
 * every loaded object, and uncollectable objects. It does not scan memory from malloc or mmap.
 * A range runs from `start` up to but not including `end`, and need not be aligned. */
#ifndef GC_PARTS_ROOTS_H
#define GC_PARTS_ROOTS_H

#include "types.h"

GC_BEGIN_DECLS

/* Scans this range in every collection from now on. */
GC_API void GC_add_roots(void *start, void *end);

/* Forgets the added ranges that lie wholly inside this one. */
GC_API void GC_remove_roots(void *start, void *end);

/* Forgets every added range. */
GC_API void GC_clear_roots(void);

/* Promises that this range of static data holds no pointer that matters. */
GC_API void GC_exclude_static_roots(void *start, void *end);

/* Withdraws every such promise. */
GC_API void GC_clear_exclusion_table(void);

/* Nonzero leaves static data unscanned, the executable's too. The program adds its own roots. */
GC_API void GC_set_no_dls(int enable);
GC_API int GC_get_no_dls(void);

/* Says whether to scan a data segment of a loaded object. It runs under the lock, perhaps with the
 * world stopped. NULL scans them all. */
typedef int (*GC_has_static_roots_func)(const char *path, void *start, size_t size);
GC_API void GC_register_has_static_roots_callback(GC_has_static_roots_func filter);

/* With 1, the default, any pointer into an object or just past it keeps it alive. With 0 that holds
 * only on stacks and in registers, and objects need no padding. Set it before GC_INIT. */
GC_API void GC_set_all_interior_pointers(int enable);
GC_API int GC_get_all_interior_pointers(void);

/* With interior pointers off, lets a pointer at this small offset keep an object: a tag, say. */
GC_API void GC_register_displacement(size_t offset);

GC_END_DECLS

#endif
