/* The collector's versions of the Windows thread and fiber functions, and macros that send a
 * program's calls to them. gc.h includes this under GC_THREADS. A program may define:
 *   GC_NO_THREAD_REDIRECTS     to have the functions without the macros
 *   GC_NO_THREAD_DECLS         to have the macros without the functions or the system's headers
 *   GC_DONT_INCLUDE_WINDOWS_H  to do without <windows.h>, whose types are spelled out here */
#ifndef GC_WIN32_REDIRECTS_H
#define GC_WIN32_REDIRECTS_H

#include "gc_config_macros.h"

#if defined(GC_WIN32_THREADS) && !defined(GC_NO_THREAD_DECLS) && !defined(GC_DONT_INCL_WINDOWS_H)
#  include <process.h>
#  include <stdint.h>
#  ifndef GC_DONT_INCLUDE_WINDOWS_H
#    include <windows.h>
#  endif

GC_BEGIN_DECLS

struct _SECURITY_ATTRIBUTES;
typedef uintptr_t GC_uintptr_t;

/* CreateThread, for a thread that is registered. Its argument is a root until it runs. */
GC_API void *GC_CreateThread(struct _SECURITY_ATTRIBUTES *security, size_t stack_size,
                             unsigned long (*start)(void *), void *argument, unsigned long flags,
                             unsigned long *thread_id);

/* ExitThread, for a thread that GC_CreateThread started. */
GC_API void GC_ExitThread(unsigned long code) GC_ATTR_NORETURN;

/* _beginthreadex, for a thread that is registered. Its argument is a root until it runs. */
GC_API GC_uintptr_t GC_beginthreadex(void *security, unsigned stack_size, unsigned (*start)(void *),
                                     void *argument, unsigned flags, unsigned *thread_id);

/* _endthreadex, for a thread that GC_beginthreadex started. */
GC_API void GC_endthreadex(unsigned code);

/* Asks libgc to find threads that were started in other ways. Gleaner always does. */
GC_API void GC_use_threads_discovery(void);
#  define GC_use_DllMain GC_use_threads_discovery

/* Gleaner's additions. A fiber that these make is a root until it is deleted: its argument, stack,
 * saved registers and FlsAlloc slots. */
GC_API void *GC_CreateFiber(size_t stack_size, void (*start)(void *), void *argument);
GC_API void *GC_CreateFiberEx(size_t committed, size_t reserved, unsigned long flags,
                              void (*start)(void *), void *argument);
GC_API void *GC_ConvertThreadToFiber(void *argument);
GC_API void *GC_ConvertThreadToFiberEx(void *argument, unsigned long flags);
GC_API int GC_ConvertFiberToThread(void);
GC_API void GC_DeleteFiber(void *fiber);

GC_END_DECLS

#endif

#if defined(GC_WIN32_THREADS) && !defined(GC_BUILD) && !defined(GC_NO_THREAD_REDIRECTS)
#  define CreateThread GC_CreateThread
#  define ExitThread GC_ExitThread
#  undef _beginthreadex
#  define _beginthreadex GC_beginthreadex
#  undef _endthreadex
#  define _endthreadex GC_endthreadex
#  define CreateFiber GC_CreateFiber
#  define CreateFiberEx GC_CreateFiberEx
#  define ConvertThreadToFiber GC_ConvertThreadToFiber
#  define ConvertThreadToFiberEx GC_ConvertThreadToFiberEx
#  define ConvertFiberToThread GC_ConvertFiberToThread
#  define DeleteFiber GC_DeleteFiber
#endif

#endif
