/* Sends a file's calls of the malloc family to the debugging allocators. With GC_FIND_LEAK=1 or
 * GC_set_find_leak(1), each collection then reports the objects that were lost without being freed.
 * Include it in every file, for instance with `-include gc/leak_detector.h`. */
#ifndef GC_LEAK_DETECTOR_H
#define GC_LEAK_DETECTOR_H

#ifndef GC_DEBUG
#  define GC_DEBUG
#endif
#include "gc.h"

/* The system's declarations must come before the macros. */
#ifndef GC_DONT_INCLUDE_STDLIB
#  include <stdlib.h>
#  include <string.h>
#endif

/* The size of an array, or one that no allocator can supply if the product overflows. */
static __inline size_t GC_array_size(size_t count, size_t size)
{
    const size_t too_large = (size_t)-1 / 2;
    return size != 0 && count > too_large / size ? too_large : count * size;
}

#undef malloc
#define malloc(size) GC_MALLOC(size)
#undef calloc
#define calloc(count, size) GC_MALLOC(GC_array_size(count, size))
#undef realloc
#define realloc(object, size) GC_REALLOC(object, size)
#undef free
#define free(object) GC_FREE(object)
#undef strdup
#define strdup(string) GC_STRDUP(string)
#undef strndup
#define strndup(string, limit) GC_STRNDUP(string, limit)
#undef memalign
#define memalign(alignment, size) GC_memalign(alignment, size)
#undef posix_memalign
#define posix_memalign(result, alignment, size) GC_posix_memalign(result, alignment, size)

/* Reports the leaks so far. */
#ifndef CHECK_LEAKS
#  define CHECK_LEAKS() GC_gcollect()
#endif

#endif
