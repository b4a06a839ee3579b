/* Starting the collector, and carrying it across fork. */
#ifndef GC_PARTS_STARTUP_H
#define GC_PARTS_STARTUP_H

#include "errors.h"
#include "statistics.h"
#include "threads.h"
#include "tuning.h"
#include "variables.h"

GC_BEGIN_DECLS

/* Starts the collector. Later calls do nothing. Programs normally use GC_INIT. */
GC_API void GC_init(void);

/* Whether the collector has started, or is starting. */
GC_API int GC_is_init_called(void);

/* Says that the program has finished with the collector for good. */
GC_API void GC_deinit(void);

/* The library's interface version: major << 16 | minor << 8 | micro. */
GC_API unsigned GC_get_version(void);

/* Nonzero, before GC_INIT, lets the program run code that it writes into objects. */
GC_API void GC_set_pages_executable(int enable);
GC_API int GC_get_pages_executable(void);

/* Asks libgc to prepare for fork. Gleaner is always prepared. */
GC_API void GC_set_handle_fork(int mode);

/* For a program that brackets fork by hand: before it, then in the parent and in the child. */
GC_API void GC_atfork_prepare(void);
GC_API void GC_atfork_parent(void);
GC_API void GC_atfork_child(void);

/* Starts the collector, with any of the settings below that were defined before gc.h was included.
 * It is a block, since programs write it both with and without a semicolon. */
#define GC_INIT()                                                                                  \
  {                                                                                                \
    GC_INIT_CONF_DONT_EXPAND;                                                                      \
    GC_INIT_CONF_FORCE_UNMAP_ON_GCOLLECT;                                                          \
    GC_INIT_CONF_DONT_GC;                                                                          \
    GC_INIT_CONF_MAX_RETRIES;                                                                      \
    GC_INIT_CONF_ALLOCD_BYTES_PER_FINALIZER;                                                       \
    GC_INIT_CONF_FREE_SPACE_DIVISOR;                                                               \
    GC_INIT_CONF_FULL_FREQ;                                                                        \
    GC_INIT_CONF_TIME_LIMIT;                                                                       \
    GC_INIT_CONF_MARKERS;                                                                          \
    GC_INIT_CONF_SUSPEND_SIGNAL;                                                                   \
    GC_INIT_CONF_THR_RESTART_SIGNAL;                                                               \
    GC_INIT_CONF_MAXIMUM_HEAP_SIZE;                                                                \
    GC_init();                                                                                     \
    GC_INIT_CONF_IGNORE_WARN;                                                                      \
    GC_INIT_CONF_INITIAL_HEAP_SIZE;                                                                \
  }

#ifdef GC_DONT_EXPAND
#  define GC_INIT_CONF_DONT_EXPAND GC_set_dont_expand(1)
#else
#  define GC_INIT_CONF_DONT_EXPAND
#endif

#ifdef GC_FORCE_UNMAP_ON_GCOLLECT
#  define GC_INIT_CONF_FORCE_UNMAP_ON_GCOLLECT GC_set_force_unmap_on_gcollect(1)
#else
#  define GC_INIT_CONF_FORCE_UNMAP_ON_GCOLLECT
#endif

#ifdef GC_DONT_GC
#  define GC_INIT_CONF_DONT_GC (void)(GC_dont_gc = 1)
#else
#  define GC_INIT_CONF_DONT_GC
#endif

#ifdef GC_MAX_RETRIES
#  define GC_INIT_CONF_MAX_RETRIES GC_set_max_retries(GC_MAX_RETRIES)
#else
#  define GC_INIT_CONF_MAX_RETRIES
#endif

#ifdef GC_ALLOCD_BYTES_PER_FINALIZER
#  define GC_INIT_CONF_ALLOCD_BYTES_PER_FINALIZER                                                  \
    GC_set_allocd_bytes_per_finalizer(GC_ALLOCD_BYTES_PER_FINALIZER)
#else
#  define GC_INIT_CONF_ALLOCD_BYTES_PER_FINALIZER
#endif

#ifdef GC_FREE_SPACE_DIVISOR
#  define GC_INIT_CONF_FREE_SPACE_DIVISOR GC_set_free_space_divisor(GC_FREE_SPACE_DIVISOR)
#else
#  define GC_INIT_CONF_FREE_SPACE_DIVISOR
#endif

#ifdef GC_FULL_FREQ
#  define GC_INIT_CONF_FULL_FREQ GC_set_full_freq(GC_FULL_FREQ)
#else
#  define GC_INIT_CONF_FULL_FREQ
#endif

#ifdef GC_TIME_LIMIT
#  define GC_INIT_CONF_TIME_LIMIT GC_set_time_limit(GC_TIME_LIMIT)
#else
#  define GC_INIT_CONF_TIME_LIMIT
#endif

#if defined(GC_MARKERS) && defined(GC_THREADS)
#  define GC_INIT_CONF_MARKERS GC_set_markers_count(GC_MARKERS)
#else
#  define GC_INIT_CONF_MARKERS
#endif

#if defined(GC_SIG_SUSPEND) && defined(GC_THREADS)
#  define GC_INIT_CONF_SUSPEND_SIGNAL GC_set_suspend_signal(GC_SIG_SUSPEND)
#else
#  define GC_INIT_CONF_SUSPEND_SIGNAL
#endif

#if defined(GC_SIG_THR_RESTART) && defined(GC_THREADS)
#  define GC_INIT_CONF_THR_RESTART_SIGNAL GC_set_thr_restart_signal(GC_SIG_THR_RESTART)
#else
#  define GC_INIT_CONF_THR_RESTART_SIGNAL
#endif

#ifdef GC_MAXIMUM_HEAP_SIZE
#  define GC_INIT_CONF_MAXIMUM_HEAP_SIZE GC_set_max_heap_size(GC_MAXIMUM_HEAP_SIZE)
#else
#  define GC_INIT_CONF_MAXIMUM_HEAP_SIZE
#endif

#ifdef GC_IGNORE_WARN
#  define GC_INIT_CONF_IGNORE_WARN GC_set_warn_proc(GC_ignore_warn_proc)
#else
#  define GC_INIT_CONF_IGNORE_WARN
#endif

#ifdef GC_INITIAL_HEAP_SIZE
#  define GC_INIT_CONF_INITIAL_HEAP_SIZE                                                           \
    do {                                                                                           \
      size_t GC_wanted = (GC_INITIAL_HEAP_SIZE);                                                   \
      size_t GC_present = GC_get_heap_size();                                                      \
      if (GC_present < GC_wanted)                                                                  \
        (void)GC_expand_hp(GC_wanted - GC_present);                                                \
    } while (0)
#else
#  define GC_INIT_CONF_INITIAL_HEAP_SIZE
#endif

GC_END_DECLS

#endif
