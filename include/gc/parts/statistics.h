/* Sizes and counters. Sizes are in bytes. The single getters take no lock, so callbacks may use
 * them; for figures that agree with each other, take a snapshot. */
#ifndef GC_PARTS_STATISTICS_H
#define GC_PARTS_STATISTICS_H

#include "types.h"

GC_BEGIN_DECLS

/* The number of collections so far. */
GC_API GC_word GC_get_gc_no(void);

/* The heap, free space included, less what has gone back to the system. */
GC_API size_t GC_get_heap_size(void);

/* At least this much of that is free. */
GC_API size_t GC_get_free_bytes(void);

/* The part of the heap that has gone back to the system. */
GC_API size_t GC_get_unmapped_bytes(void);

/* All that was ever obtained from the system. It never falls. */
GC_API size_t GC_get_obtained_from_os_bytes(void);

/* Allocated since the last collection. */
GC_API size_t GC_get_bytes_since_gc(void);

/* Freed explicitly since the last collection. */
GC_API size_t GC_get_expl_freed_bytes_since_gc(void);

/* Allocated since the program started. It never falls. */
GC_API size_t GC_get_total_bytes(void);

/* The size of all blocks that hold objects. This one takes the lock. */
GC_API size_t GC_get_memory_use(void);

/* The size to which a small request is rounded, or (size_t)-1 if the request is not small. */
GC_API size_t GC_get_size_map_at(int request);

/* Starts timing full collections. */
GC_API void GC_start_performance_measurement(void);

/* The milliseconds that they have taken since. */
GC_API unsigned long GC_get_full_gc_total_time(void);

/* A snapshot of five of the getters. Any argument may be NULL. */
GC_API void GC_get_heap_usage_safe(GC_word *heap_size, GC_word *free_bytes, GC_word *unmapped_bytes,
                                   GC_word *bytes_since_gc, GC_word *total_bytes);

/* A fuller snapshot. Fields are only ever added, at the end. */
struct GC_prof_stats_s {
    GC_word heapsize_full;             /* the heap, with its unmapped part */
    GC_word free_bytes_full;           /* free space, with the unmapped part */
    GC_word unmapped_bytes;            /* GC_get_unmapped_bytes */
    GC_word bytes_allocd_since_gc;     /* GC_get_bytes_since_gc */
    GC_word allocd_bytes_before_gc;    /* the rest of GC_get_total_bytes */
    GC_word non_gc_bytes;              /* GC_get_non_gc_bytes */
    GC_word gc_no;                     /* GC_get_gc_no */
    GC_word markers_m1;                /* GC_get_parallel */
    GC_word bytes_reclaimed_since_gc;  /* roughly what the last collection reclaimed */
    GC_word reclaimed_bytes_before_gc; /* roughly what all earlier ones did */
    GC_word expl_freed_bytes_since_gc; /* GC_get_expl_freed_bytes_since_gc */
    GC_word obtained_from_os_bytes;    /* GC_get_obtained_from_os_bytes */
};

/* Fills `size` bytes, with -1 in any field that the library does not know. Returns the size of the
 * part that it knew. */
GC_API size_t GC_get_prof_stats(struct GC_prof_stats_s *stats, size_t size);

#ifdef GC_THREADS
/* The same, for a caller that holds the lock. */
GC_API size_t GC_get_prof_stats_unsafe(struct GC_prof_stats_s *stats, size_t size);
#endif

GC_END_DECLS

#endif
