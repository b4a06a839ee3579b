/* The calls that do many things, chosen by a number: syscall and fcntl. Only those that wait are
 * bracketed, and they are the ones that the other wrappers cover by name. */
#include "os/linux/entry/bracket.h"
#include "os/linux/entry/children.h"
#include "os/linux/entry/sends.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>

/* The kernel's headers may be older than these, or missing. Calls this recent have the same number
 * on every processor. */
enum { CALL_IO_URING_ENTER = 426, CALL_EPOLL_PWAIT2 = 441 };
enum { CALL_FUTEX_WAITV = 449, CALL_FUTEX_WAIT = 455 };
enum { WAIT = 0, LOCK_PI = 6, WAIT_BITSET = 9, WAIT_REQUEUE_PI = 11, LOCK_PI2 = 13 };
enum { FUTEX_OPERATION_BITS = 127 };

static bool futex_waits(long flags)
{
    long operation = flags & FUTEX_OPERATION_BITS;
    return operation == WAIT || operation == WAIT_BITSET || operation == WAIT_REQUEUE_PI ||
           operation == LOCK_PI || operation == LOCK_PI2;
}

static bool fcntl_waits(long command)
{
    return (int)command == F_SETLKW || (int)command == F_OFD_SETLKW;
}

static bool waits(long number, long second)
{
    switch (number) {
    case SYS_futex:
        return futex_waits(second);
    case SYS_fcntl:
        return fcntl_waits(second);
        /* clang-format off */
#ifdef SYS_poll /* Newer processors have only their successors. */
    case SYS_poll: case SYS_select: case SYS_epoll_wait: case SYS_pause:
#endif
    case SYS_nanosleep: case SYS_clock_nanosleep:
    case SYS_ppoll: case SYS_pselect6: case SYS_epoll_pwait: case CALL_EPOLL_PWAIT2:
    case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_preadv2:
    case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev: case SYS_pwritev2:
    case SYS_recvfrom: case SYS_recvmsg: case SYS_recvmmsg: case SYS_getrandom:
    case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg:
    case SYS_msgrcv: case SYS_msgsnd: case SYS_mq_timedreceive: case SYS_mq_timedsend:
    case SYS_accept: case SYS_accept4: case SYS_connect:
    case SYS_sendfile: case SYS_splice: case SYS_tee: case SYS_copy_file_range:
    case SYS_fsync: case SYS_fdatasync: case SYS_msync: case SYS_flock:
    case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait: case SYS_wait4: case SYS_waitid:
    case SYS_semop: case SYS_semtimedop: case CALL_FUTEX_WAITV: case CALL_FUTEX_WAIT:
    case SYS_io_getevents: case SYS_io_pgetevents: case CALL_IO_URING_ENTER:
    case SYS_execve: case SYS_execveat:
        /* clang-format on */
        return true;
    default:
        return false;
    }
}

typedef long syscall_function(long number, ...);

static NOINLINE long wait_in(syscall_function *original, long number, SIX_WORDS)
{
    BLOCKING_FROM_HERE;
    return original(number, THE_WORDS);
}

DEFINE_NEXT(syscall);
WRAPPER(long, syscall, long number, ...)
{
    va_list rest;
    va_start(rest, number);
    const long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long);
    const long d = va_arg(rest, long), e = va_arg(rest, long), f = va_arg(rest, long);
    va_end(rest);

    if (number == SYS_clone)
        children_note_clone((uint64_t)a);
    if (!waits(number, b))
        return NEXT(syscall)(number, THE_WORDS);
    const size_t ticket = held_ticket();
    long result = wait_in(NEXT(syscall), number, THE_WORDS);
    sends_note(number, (struct sending){(int)a, b, (size_t)c, result, ticket});
    return result;
}

WRAP(fcntl, !fcntl_waits(b), call_blocking);
#ifdef __GLIBC__
WRAP(fcntl64, !fcntl_waits(b), call_blocking);
#endif
