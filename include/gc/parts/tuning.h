/* Heap size and pacing. The defaults suit most programs. Some of these settings describe libgc's
 * algorithm and are only stored; docs/compatibility.md lists them. */
#ifndef GC_PARTS_TUNING_H
#define GC_PARTS_TUNING_H

#include "types.h"

GC_BEGIN_DECLS

/* Grows the heap by this much now. Returns 1, or 0 if it cannot. */
GC_API int GC_expand_hp(size_t bytes);

/* Limits the heap's size. 0, the default, means no limit. */
GC_API void GC_set_max_heap_size(GC_word bytes);

/* Trades time for space: a larger divisor collects more often, in a smaller heap. */
GC_API void GC_set_free_space_divisor(GC_word divisor);
GC_API GC_word GC_get_free_space_divisor(void);

/* The least that is allocated between automatic collections. It must not be 0. */
GC_API void GC_set_min_bytes_allocd(size_t bytes);
GC_API size_t GC_get_min_bytes_allocd(void);

/* Nonzero grows the heap only when a collection does not make room. */
GC_API void GC_set_dont_expand(int enable);
GC_API int GC_get_dont_expand(void);

/* Nonzero makes GC_gcollect give free memory back to the system. */
GC_API void GC_set_force_unmap_on_gcollect(int enable);
GC_API int GC_get_force_unmap_on_gcollect(void);

/* How many more collections to try before memory counts as exhausted. */
GC_API void GC_set_max_retries(GC_word count);
GC_API GC_word GC_get_max_retries(void);

/* How much of the heap the program manages by hand. */
GC_API void GC_set_non_gc_bytes(GC_word bytes);
GC_API GC_word GC_get_non_gc_bytes(void);

/* Prefers collecting to growing when less than this is allocated for each new finalizer. */
GC_API void GC_set_allocd_bytes_per_finalizer(GC_word bytes);
GC_API GC_word GC_get_allocd_bytes_per_finalizer(void);

/* Nonzero, before GC_INIT, skips the collection at start-up. */
GC_API void GC_set_dont_precollect(int enable);
GC_API int GC_get_dont_precollect(void);

/* The rest concern incremental mode. */

/* The pause to aim for, in milliseconds. */
#define GC_TIME_UNLIMITED 999999
GC_API void GC_set_time_limit(unsigned long milliseconds);
GC_API unsigned long GC_get_time_limit(void);

/* The same, more finely. */
struct GC_timeval_s {
    unsigned long tv_ms;
    unsigned long tv_nsec; /* under a million */
};
GC_API void GC_set_time_limit_tv(struct GC_timeval_s limit);
GC_API struct GC_timeval_s GC_get_time_limit_tv(void);

/* The number of minor collections between full ones. */
GC_API void GC_set_full_freq(int count);
GC_API int GC_get_full_freq(void);

/* The pages that one GC_collect_a_little works through. It must be positive. */
GC_API void GC_set_rate(int pages);
GC_API int GC_get_rate(void);

/* How often the final pause may be abandoned for running over the time limit. */
GC_API void GC_set_max_prior_attempts(int count);
GC_API int GC_get_max_prior_attempts(void);

/* Nonzero promises that the program reports its pointer stores with GC_end_stubborn_change. */
GC_API void GC_set_manual_vdb_allowed(int enable);
GC_API int GC_get_manual_vdb_allowed(void);

GC_END_DECLS

#endif
