/* The variables that older programs use directly. New ones should call the functions. */
#ifndef GC_PARTS_VARIABLES_H
#define GC_PARTS_VARIABLES_H

#include "collection.h"
#include "errors.h"
#include "finalization.h"
#include "types.h"

GC_BEGIN_DECLS

/* Each of these is the value behind GC_get_X and GC_set_X. */
GC_API int GC_all_interior_pointers GC_ATTR_DEPRECATED;
GC_API int GC_dont_expand GC_ATTR_DEPRECATED;
GC_API int GC_dont_precollect GC_ATTR_DEPRECATED;
GC_API int GC_finalize_on_demand GC_ATTR_DEPRECATED;
GC_API GC_finalizer_notifier_proc GC_finalizer_notifier GC_ATTR_DEPRECATED;
GC_API int GC_find_leak GC_ATTR_DEPRECATED;
GC_API GC_word GC_free_space_divisor GC_ATTR_DEPRECATED;
GC_API int GC_full_freq GC_ATTR_DEPRECATED;
GC_API int GC_java_finalization GC_ATTR_DEPRECATED;
GC_API GC_word GC_max_retries GC_ATTR_DEPRECATED;
GC_API int GC_no_dls GC_ATTR_DEPRECATED;
GC_API GC_word GC_non_gc_bytes GC_ATTR_DEPRECATED;
GC_API GC_on_heap_resize_proc GC_on_heap_resize GC_ATTR_DEPRECATED;
GC_API GC_oom_func GC_oom_fn GC_ATTR_DEPRECATED;
GC_API unsigned long GC_time_limit GC_ATTR_DEPRECATED;

/* These are for reading only. */
GC_API GC_word GC_gc_no GC_ATTR_DEPRECATED;
#ifdef GC_THREADS
GC_API int GC_parallel GC_ATTR_DEPRECATED;
#endif

/* The bottom of the main thread's stack; see GC_set_stackbottom. */
GC_API char *GC_stackbottom GC_ATTR_DEPRECATED;

/* Nonzero asks that the heap be filled before it is collected. */
GC_API int GC_use_entire_heap GC_ATTR_DEPRECATED;

/* The number of outstanding GC_disable calls. GC_INIT writes it if GC_DONT_GC is defined. */
#ifdef GC_DONT_GC
GC_API int GC_dont_gc;
#else
GC_API int GC_dont_gc GC_ATTR_DEPRECATED;
#endif

GC_END_DECLS

#endif
