/* The collector's versions of the POSIX thread functions, and macros that send a program's calls to
 * them. gc.h includes this under GC_THREADS. A program may define:
 *   GC_NO_THREAD_REDIRECTS     to have the functions without the macros
 *   GC_PTHREAD_REDIRECTS_ONLY  to have the macros without the functions or the system's headers
 *   GC_NO_DLOPEN, GC_NO_PTHREAD_SIGMASK, GC_NO_PTHREAD_CANCEL  to leave one function alone */
#ifndef GC_PTHREAD_REDIRECTS_H
#define GC_PTHREAD_REDIRECTS_H

#include "gc_config_macros.h"

#if defined(GC_PTHREADS) && !defined(GC_PTHREAD_REDIRECTS_ONLY)
#  include <pthread.h>

GC_BEGIN_DECLS

/* Starts a registered thread. Its argument is a root until it runs, and its result until it is
 * joined or detached. */
GC_API int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*start)(void *), void *argument);

/* Waits for a thread, and hands over its result. */
GC_API int GC_pthread_join(pthread_t thread, void **result);

/* Gives up a thread's result. */
GC_API int GC_pthread_detach(pthread_t thread);

/* Ends this thread. The result is a root until the thread is joined or detached. */
GC_API void GC_pthread_exit(void *result) GC_ATTR_NORETURN;

GC_END_DECLS

#  ifndef _WIN32
#    include <dlfcn.h>
#    include <signal.h>

GC_BEGIN_DECLS

/* Asks a thread to end. */
GC_API int GC_pthread_cancel(pthread_t thread);

/* Loads a library, safely while other threads collect. */
GC_API void *GC_dlopen(const char *path, int flags);

/* Changes this thread's signal mask, but never blocks the signal that stops it. A strict ISO mode
 * may hide signal sets, and SIG_BLOCK with them. */
#    ifdef SIG_BLOCK
GC_API int GC_pthread_sigmask(int how, const sigset_t *set, sigset_t *old_set);
#    endif

GC_END_DECLS

#  endif
#endif

#if defined(GC_PTHREADS) && !defined(GC_BUILD) && !defined(GC_NO_THREAD_REDIRECTS) &&              \
    !defined(GC_USE_LD_WRAP)
#  undef pthread_create
#  define pthread_create GC_pthread_create
#  undef pthread_join
#  define pthread_join GC_pthread_join
#  undef pthread_detach
#  define pthread_detach GC_pthread_detach
#  undef pthread_exit
#  define pthread_exit GC_pthread_exit
#  ifndef _WIN32
#    ifndef GC_NO_PTHREAD_CANCEL
#      undef pthread_cancel
#      define pthread_cancel GC_pthread_cancel
#    endif
#    ifndef GC_NO_PTHREAD_SIGMASK
#      undef pthread_sigmask
#      define pthread_sigmask GC_pthread_sigmask
#    endif
#    ifndef GC_NO_DLOPEN
#      undef dlopen
#      define dlopen GC_dlopen
#    endif
#  endif
#endif

#endif
