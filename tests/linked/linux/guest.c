/* The collector is a quiet guest in its process. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

TEST_WITH(small_program_gets_no_thread_or_descriptor, BEFORE_INIT)
{
    size_t descriptors = descriptor_count();
    GC_INIT();
    churn(MIB);
    collect();
    CHECK_THAT(thread_count(), ==, 1);
    CHECK_THAT(descriptor_count(), ==, descriptors);
}

TEST(fault_signals_are_left_alone)
{
    struct sigaction action;
    GC_enable_incremental();
    work_beside_a_large_heap();
    CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(sigaction(SIGBUS, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

/* A signal for the process goes to any thread that does not block it. */
TEST(helpers_take_no_signals)
{
    sigset_t wanted;
    int number;
    void *heap = work_beside_a_large_heap();
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    CHECK(pthread_sigmask(SIG_BLOCK, &wanted, NULL) == 0);
    CHECK(kill(getpid(), SIGUSR1) == 0);
    sleep_milliseconds(20);
    CHECK(sigwait(&wanted, &number) == 0);
    opaque_pointer(heap);
}

TEST_WITH(markers_follow_affinity, BEFORE_INIT)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    GC_INIT();
    GC_start_mark_threads();
    work_beside_a_large_heap();
    CHECK(GC_get_parallel() == 0);
    CHECK_THAT(thread_count(), <=, 2); /* one may work in the background even on one core */
}

TEST_WITH(helpers_leave_when_idle, UNLISTED)
{
    void *heap = work_beside_a_large_heap();
    collect();
    for (double end = seconds_now() + 60; thread_count() > 1 && seconds_now() < end;)
        sleep_milliseconds(100);
    CHECK_THAT(thread_count(), ==, 1);
    opaque_pointer(heap);
}
