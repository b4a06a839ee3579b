/* The program's own signals, and the other ways out of a bracketed call. */
#include "tests/wrappers/wrappers.h"

#include <poll.h>
#include <setjmp.h>

static atomic_int taken;
static pthread_t main_thread;
static int ends[2];

static void count(int number)
{
    (void)number;
    taken++;
}

static void count_with_details(int number, siginfo_t *details, void *context)
{
    CHECK(details->si_signo == number && context != NULL);
    taken += 100;
}

TEST(read_back_as_installed)
{
    struct sigaction old, detailed = {.sa_sigaction = count_with_details, .sa_flags = SA_SIGINFO};
    CHECK(signal(SIGUSR1, count) == SIG_DFL && raise(SIGUSR1) == 0 && taken == 1);
    CHECK(sigaction(SIGUSR1, &detailed, &old) == 0 && old.sa_handler == count);
    CHECK((old.sa_flags & (SA_SIGINFO | SA_RESTART)) == SA_RESTART);
    CHECK(raise(SIGUSR1) == 0 && taken == 101);
    struct sigaction *both = opaque_pointer(&old);
    CHECK(sigaction(SIGUSR1, opaque_pointer(both), both) == 0);
    CHECK(old.sa_sigaction == count_with_details && (old.sa_flags & SA_SIGINFO));
    CHECK(signal(SIGUSR1, SIG_IGN) == count && signal(SIGUSR1, SIG_DFL) == SIG_IGN);

    handle(SIGUSR1, count, (int)SA_RESETHAND);
    CHECK(raise(SIGUSR1) == 0 && sigaction(SIGUSR1, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
    CHECK(signal(SIGKILL, count) == SIG_ERR && signal(-1, count) == SIG_ERR);
    CHECK(sigaction(1000, &detailed, NULL) == -1 && errno == EINVAL);
    collect();
}

static void *signal_until_stage(void *unused)
{
    for (; !has_reached_stage(1); collect_times(1))
        pthread_kill(main_thread, SIGUSR1);
    return unused;
}

static void while_signalled(void (*body)(void))
{
    GC_word before = GC_get_gc_no();
    main_thread = pthread_self();
    reach_stage(0);
    pthread_t sender = start_thread(signal_until_stage, NULL);
    body();
    reach_stage(1);
    join_thread(sender);
    CHECK_THAT(GC_get_gc_no(), >, before);
}

static void be_interrupted(void)
{
    char byte;
    CHECK(sleep(50) > 0);
    CHECK(poll(NULL, 0, -1) == -1 && errno == EINTR);
    CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
}

static void write_at_tenth(int number)
{
    (void)number;
    if (++taken == 10)
        CHECK(write(ends[1], "x", 1) == 1);
}

static void be_restarted(void)
{
    char byte;
    CHECK(read(ends[0], &byte, 1) == 1 && taken >= 10);
}

TEST(interrupt_or_restart_as_asked)
{
    CHECK(pipe(ends) == 0);
    handle(SIGUSR1, count, 0);
    while_signalled(be_interrupted);
    taken = 0;
    handle(SIGUSR1, write_at_tenth, SA_RESTART);
    while_signalled(be_restarted);
}

static void spin_in_handler(int number)
{
    (void)number;
    run_through_cycles();
}

TEST(stop_with_the_world)
{
    watch_for_standstill();
    handle(SIGALRM, spin_in_handler, 0);
    sigset_t none;
    sigemptyset(&none);
    block_signal(SIGALRM);
    start_collecting();
    ualarm(5000, 0);
    CHECK(sigsuspend(&none) == -1 && turns > 0);
    stop_collecting();
}

static sigjmp_buf way_out;

static void jump_out(int number)
{
    (void)number;
    siglongjmp(way_out, 1);
}

static NOINLINE void wait_and_jump(struct watch *watch)
{
    sigset_t *none = watch_object(watch, GC_MALLOC(sizeof *none));
    raise(SIGUSR1);
    if (sigsetjmp(way_out, true) == 0) {
        sigsuspend(none);
        FAIL("the handler returned");
    }
}

TEST(may_jump_out)
{
    watch_for_standstill();
    handle(SIGUSR1, jump_out, 0);
    block_signal(SIGUSR1);
    start_collecting();
    struct watch *watch = watch_new();
    for (int i = 0; i < BATCH; i++)
        wait_and_jump(watch);
    run_through_cycles();
    stop_collecting();
    CHECK_RECLAIMED(watch); /* no snapshot is left behind */
}

static void spin_in_cleanup(void *unused)
{
    (void)unused;
    run_through_cycles();
}

static void *wait_for_cancellation(void *unused)
{
    pthread_cleanup_push(spin_in_cleanup, NULL);
    reach_stage(1);
    pause();
    pthread_cleanup_pop(false);
    return unused;
}

TEST(of_cancellation_stop_with_the_world)
{
    watch_for_standstill();
    start_collecting();
    pthread_t thread = start_thread(wait_for_cancellation, NULL);
    await_stage(1);
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED && turns > 0);
    stop_collecting();
}
