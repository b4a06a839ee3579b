/* What a Java-like runtime needs beyond gc.h: finalizing at exit, and suspending one thread. */
#ifndef GC_JAVAXFC_H
#define GC_JAVAXFC_H

#include "gc.h"

GC_BEGIN_DECLS

/* Runs every registered finalizer, even of reachable objects, until no more are registered. */
GC_API void GC_finalize_all(void);

#ifdef GC_THREADS

/* A thread's pthread_t. The library receives it as a word. */
#  ifndef GC_SUSPEND_THREAD_ID
#    if defined(GC_PTHREADS) && !defined(GC_BUILD)
#      define GC_SUSPEND_THREAD_ID pthread_t
#    else
#      define GC_SUSPEND_THREAD_ID void *
#    endif
#  endif

/* Stops a registered thread until it is resumed. Calls do not nest. */
GC_API void GC_suspend_thread(GC_SUSPEND_THREAD_ID thread);

/* Lets it run again. */
GC_API void GC_resume_thread(GC_SUSPEND_THREAD_ID thread);

/* Whether GC_suspend_thread is holding a thread. */
GC_API int GC_is_thread_suspended(GC_SUSPEND_THREAD_ID thread);

#endif

GC_END_DECLS

#endif
