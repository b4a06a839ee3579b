/* Gleaner's main header: the interface of libgc 8.2.
 *
 * Most programs need three things: GC_INIT() at the start of main, GC_MALLOC in place of malloc,
 * and GC_MALLOC_ATOMIC for data that holds no pointers. An object lives for as long as the program
 * can reach it, and need never be freed. Define GC_THREADS before this header in a threaded
 * program.
 *
 * "The lock" in these headers is the collector's one lock. It nests here, but not in libgc, so a
 * portable callback that runs "under the lock" neither allocates nor takes it again. */
#ifndef GC_H
#define GC_H

#include "gc_config_macros.h"
#include "gc_version.h"

#include "parts/allocation.h"   /* getting, resizing and freeing objects */
#include "parts/collection.h"   /* asking for, preventing and watching collections */
#include "parts/debugging.h"    /* call sites, pointer checks and dumps */
#include "parts/errors.h"       /* out of memory, warnings and fatal errors */
#include "parts/finalization.h" /* finalizers, weak links and toggle references */
#include "parts/macros.h"       /* GC_MALLOC and the other names that follow GC_DEBUG */
#include "parts/roots.h"        /* where the collector looks, and what counts as a pointer */
#include "parts/startup.h"      /* GC_INIT and fork */
#include "parts/statistics.h"   /* sizes and counters */
#include "parts/threads.h"      /* the lock, stacks, blocking calls and registration */
#include "parts/tuning.h"       /* heap size and pacing */
#include "parts/variables.h"    /* the variables behind the getters and setters */

/* The library's own sources include the system's thread interface only where they need it. */
#ifndef GC_BUILD
#  ifdef GC_PTHREADS
#    include "gc_pthread_redirects.h"
#  endif
#  if defined(GC_WIN32_THREADS) && (!defined(GC_PTHREADS) || defined(WINAPI))
#    include "gc_win32_redirects.h"
#  endif
#endif

#endif
