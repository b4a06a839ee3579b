/* Where no signal is sent, or can be. */
#include "tests/suspend/worker.h"

#include "tests/linked/linux/process.h"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

static void block_every_signal(void)
{
    uint64_t all = UINT64_MAX;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
}

static void poll_deafly(void)
{
    uint64_t blocked = 0;
    block_every_signal();
    GC_SAFEPOINT();
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked) == 0);
    CHECK(blocked >> (GC_get_suspend_signal() - 1) & 1);
}

TEST_WITH(every_signal_blocked, UNLISTED)
{
    block_every_signal();
    check_stops_with(poll_deafly);
}

static void *return_at_once(void *unused)
{
    return unused;
}

/* From here on, sending a signal or installing a handler kills the process. */
static void forbid_signals(void)
{
    const long calls[] = {
        SYS_kill,        SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
        SYS_rt_sigaction};
    /* libc installs a handler of its own with the first thread. */
    join_thread(start_thread(return_at_once, NULL));
    for (size_t i = 0; i < LENGTH(calls); i++)
        forbid_system_call(calls[i], 0);
    puts("signals are forbidden");
    fflush(stdout);
}

TEST_WITH(under_a_filter, UNLISTED)
{
    forbid_signals();
    struct worker *blocked = worker_start(sleep_in_region);
    check_stops_with(poll_once);
    work_beside_a_large_heap();
    check_worker_stops(blocked);
    worker_join(blocked);
}

/* A hybrid stop falls back on polls when its signals are refused. */
TEST_WITH(signals_refused, UNLISTED)
{
    forbid_system_call(SYS_rt_tgsigqueueinfo, EPERM);
    check_stops_with(poll_once);
}

/* The kernel never restarts poll after a handler. */
static void wait_uninterrupted(void)
{
    GC_PREPARE_BLOCKING;
    CHECK(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000}, NULL) == 0);
    GC_FINISH_BLOCKING;
    for (uintptr_t i = 0; i < 3000; i = opaque(i + 1))
        continue;
}

TEST(calls_in_regions_are_never_interrupted)
{
    struct worker *worker = worker_start(wait_uninterrupted);
    while (worker->steps < 1000)
        collect();
    CHECK_INTACT(worker->watch);
    worker_join(worker);
}
