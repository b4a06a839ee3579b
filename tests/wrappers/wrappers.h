/* What the tests of the wrappers share. They link libgc-preload, and call libc by name. */
#ifndef TESTS_WRAPPERS_WRAPPERS_H
#define TESTS_WRAPPERS_WRAPPERS_H

#include "tests/support/cases.h"

#include <fcntl.h>
#include <mqueue.h>
#include <signal.h>
#include <unistd.h>

static inline bool is_cooperative(void)
{
    return GC_get_suspend_mode() == GC_SUSPEND_COOPERATIVE;
}

/* Collects once, after a moment in which other threads can move on. A thread that is starting or
 * ending may make it skip the cycle. */
static inline void try_to_collect(void)
{
    usleep(200);
    GC_gcollect();
}

static inline void collect_times(unsigned times)
{
    for (GC_word goal = GC_get_gc_no() + times; GC_get_gc_no() < goal;)
        try_to_collect();
}

static inline void handle(int number, void (*handler)(int), int flags)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) ==
          0);
}

static inline sigset_t block_signal(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

static inline mqd_t open_private_queue(void)
{
    char name[32];
    snprintf(name, sizeof name, "/gleaner-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, NULL);
    if (queue == -1)
        skip("no POSIX message queues");
    mq_unlink(name);
    return queue;
}

/* A thread that collects over and over. Stopping it checks that it did. */
void start_collecting(void);
void stop_collecting(void);

/* After the first call, a turn that is taken during a trace fails the test. The second takes turns
 * for some cycles, and so fails if its thread wrongly counts as blocked. */
extern atomic_ulong turns;
void watch_for_standstill(void);
void run_through_cycles(void);

#endif
