#include "os/sync.h"

#include "os/linux/syscall.h"

#include <limits.h>
#include <time.h>

enum { FUTEX_WAIT_IN_PROCESS = 128, FUTEX_WAKE_IN_PROCESS = 129, NS_PER_SECOND = 1000000000 };

uint64_t os_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void os_wait(const volatile unsigned *word, unsigned expected, uint64_t timeout_ns)
{
    struct timespec timeout = {(time_t)(timeout_ns / NS_PER_SECOND),
                               (long)(timeout_ns % NS_PER_SECOND)};
    SYSCALL(SYS_futex, word, FUTEX_WAIT_IN_PROCESS, expected,
            timeout_ns == OS_FOREVER ? NULL : &timeout);
}

uint64_t os_signals_defer(void)
{
    uint64_t all = UINT64_MAX, before = 0;
    SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

void os_signals_restore(uint64_t before)
{
    SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

void os_wake_one(const volatile unsigned *word)
{
    SYSCALL(SYS_futex, word, FUTEX_WAKE_IN_PROCESS, 1);
}

void os_wake_all(const volatile unsigned *word)
{
    SYSCALL(SYS_futex, word, FUTEX_WAKE_IN_PROCESS, INT_MAX);
}

void os_yield(void)
{
    SYSCALL(SYS_sched_yield);
}
