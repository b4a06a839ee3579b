/* The types and result codes that the whole interface shares. */
#ifndef GC_PARTS_TYPES_H
#define GC_PARTS_TYPES_H

#include "../gc_config_macros.h"

/* Integers as wide as a pointer. */
typedef size_t GC_word;
typedef ptrdiff_t GC_signed_word;

/* An old name, for programs that still use it. */
typedef void *GC_PTR;

#define GC_SUCCESS 0
#define GC_DUPLICATE 1     /* it was registered already */
#define GC_NO_MEMORY 2     /* there was no room to record it */
#define GC_NO_THREADS 2    /* never returned */
#define GC_UNIMPLEMENTED 3 /* not possible on this system, or in this mode */
#define GC_NOT_FOUND 4     /* it was not registered */

#endif
