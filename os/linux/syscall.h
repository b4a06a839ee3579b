/* System calls, made directly. Unlike libc's they leave errno alone, are never cancellation points,
 * and cannot be interposed, not even by the collector's own wrappers. A failure is -errno. */
#ifndef OS_LINUX_SYSCALL_H
#define OS_LINUX_SYSCALL_H

#include "machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#define SYSCALL_WITH(number, a, b, c, d, e, f, ...)                                                \
  machine_syscall(                                                                                 \
      number, (const long[6]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})
#define SYSCALL(...) SYSCALL_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline int open_to_read(const char *path)
{
    return (int)SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static inline void close_descriptor(int descriptor)
{
    SYSCALL(SYS_close, descriptor);
}

#endif
