/* The shape of a program's own free lists, for gc_inline.h. Compiled code depends on these numbers.
 *
 * The lists are an array of GC_TINY_FREELISTS pointers. Entry n holds objects of n granules, linked
 * through their first words. To the collector, those objects are allocated. */
#ifndef GC_TINY_FL_H
#define GC_TINY_FL_H

#define GC_GRANULE_BYTES 16
#define GC_GRANULE_WORDS 2

#ifndef GC_TINY_FREELISTS
#  define GC_TINY_FREELISTS 25
#endif

/* Rounds down. */
#define GC_WORDS_TO_GRANULES(words) ((words) >> 1)

/* The whole size of the objects on a list, with any padding. */
#define GC_RAW_BYTES_FROM_INDEX(index) (GC_GRANULE_BYTES * (index))

#endif
