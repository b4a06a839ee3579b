/* Whether libc knows that the process has a single thread. A libc that does not say has many. */
#ifndef OS_ALONE_H
#define OS_ALONE_H

#include <stdbool.h>

#if __has_include(<sys/single_threaded.h>)
#  include <sys/single_threaded.h>
#  define OS_THREAD_IS_ALONE __libc_single_threaded
#else
#  define OS_THREAD_IS_ALONE false
#endif

#endif
