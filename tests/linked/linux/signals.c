/* Stopping threads, whatever they do with signals. */
#include "tests/support/cases.h"

#include <gc/javaxfc.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These calls go straight to libc, as from code that never saw gc.h. */
#undef pthread_exit
#undef pthread_sigmask

static struct watch *_Atomic shared_watch;
static void (*wait_somehow)(void);

static void *hold_and_wait(void *unused)
{
    slot locals[BATCH];
    shared_watch = watch_slots(locals);
    wait_somehow();
    opaque_pointer(locals);
    return unused;
}

/* `wait` reaches stage 1, and returns at stage 2. */
static pthread_t start_waiter(void (*wait)(void))
{
    wait_somehow = wait;
    pthread_t thread = start_thread(hold_and_wait, NULL);
    await_stage(1);
    sleep_milliseconds(10);
    return thread;
}

/* A cycle that gave up on the thread would reclaim nothing. */
static void check_world_stops(void)
{
    slot locals[BATCH];
    CHECK_SCANNED(locals);
    CHECK_INTACT(shared_watch);
}

static void check_waiter(void (*wait)(void))
{
    pthread_t thread = start_waiter(wait);
    check_world_stops();
    reach_stage(2);
    join_thread(thread);
}

static void wait_plainly(void)
{
    reach_stage(1);
    await_stage(2);
}

static sigset_t block_everything(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    return all;
}

static struct channel channel;

static void wait_in_read(void)
{
    char byte;
    block_everything();
    reach_stage(1);
    CHECK(read(channel.ends[0], &byte, 1) == 1);
}

TEST(all_blocked)
{
    channel = channel_open();
    pthread_t thread = start_waiter(wait_in_read);
    check_world_stops();
    CHECK(write(channel.ends[1], "", 1) == 1);
    join_thread(thread);
}

static void wait_for_any_signal(void)
{
    sigset_t all = block_everything();
    int number;
    reach_stage(1);
    CHECK(sigwait(&all, &number) == 0 && number == SIGUSR1);
}

TEST(all_taken_by_sigwait)
{
    pthread_t thread = start_waiter(wait_for_any_signal);
    check_world_stops();
    CHECK(pthread_kill(thread, SIGUSR1) == 0);
    join_thread(thread);
}

TEST(all_reset_or_ignored)
{
    pthread_t thread = start_waiter(wait_plainly);
    check_world_stops();
    for (int round = 0; round < 2; round++) {
        for (int number = 1; number < NSIG; number++)
            if (number != SIGTERM)
                signal(number, round ? SIG_IGN : SIG_DFL);
        check_world_stops();
    }
    reach_stage(2);
    join_thread(thread);
}

static void wait_watching_errno(void)
{
    reach_stage(1);
    volatile int *error = &errno;
    *error = EDOM;
    while (!has_reached_stage(2))
        CHECK(*error == EDOM);
}

TEST(errno_survives_a_stop)
{
    check_waiter(wait_watching_errno);
}

TEST_WITH(ordinary_stop_signal, BEFORE_INIT)
{
    struct sigaction action;
    GC_set_suspend_signal(SIGUSR2);
    GC_INIT();
    CHECK(GC_get_suspend_signal() == SIGUSR2);
    check_waiter(wait_watching_errno);
    CHECK(sigaction(SIGUSR2, NULL, &action) == 0 && action.sa_handler != SIG_DFL);
}

static void wait_with_redirected_mask(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(GC_pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    wait_plainly();
}

TEST_WITH(redirected_mask_spares_an_ordinary_signal, BEFORE_INIT)
{
    GC_set_suspend_signal(SIGRTMIN + 5);
    GC_INIT();
    check_waiter(wait_with_redirected_mask);
}

/* ECL hands both numbers to sigdelset. */
static void wait_as_ecl_does(void)
{
    sigset_t most;
    sigfillset(&most);
    sigdelset(&most, GC_get_suspend_signal());
    sigdelset(&most, GC_get_thr_restart_signal());
    CHECK(pthread_sigmask(SIG_SETMASK, &most, NULL) == 0);
    wait_plainly();
}

TEST(all_blocked_but_those_reported)
{
    check_waiter(wait_as_ecl_does);
}

static void change_user_until_told(void)
{
    reach_stage(1);
    while (!has_reached_stage(2)) {
        CHECK(setuid(getuid()) == 0);
        sleep_milliseconds(1);
    }
}

/* libc carries setuid to every thread by a reserved signal of its own. */
TEST(setuid_beside_collections)
{
    pthread_t thread = start_waiter(change_user_until_told);
    for (int i = 0; i < 10; i++) {
        check_world_stops();
        CHECK(setuid(getuid()) == 0);
    }
    reach_stage(2);
    join_thread(thread);
}

static void wait_to_be_cancelled(void)
{
    reach_stage(1);
    for (;;)
        pause();
}

TEST(cancelled_thread)
{
    pthread_t thread = start_waiter(wait_to_be_cancelled);
    check_world_stops();
    CHECK(pthread_cancel(thread) == 0);
    CHECK(join_thread(thread) == PTHREAD_CANCELED);
    CHECK_RECLAIMED(shared_watch);
}

static atomic_size_t laps;

static void count_laps(void)
{
    reach_stage(1);
    while (!has_reached_stage(2))
        laps++;
}

TEST(suspending_one_thread)
{
    pthread_t thread = start_waiter(count_laps);
    CHECK(!GC_is_thread_suspended(thread));
    GC_suspend_thread(thread);
    size_t before = laps;
    check_world_stops();
    sleep_milliseconds(20);
    CHECK(GC_is_thread_suspended(thread) && laps == before);
    GC_resume_thread(thread);
    CHECK(!GC_is_thread_suspended(thread));
    while (laps == before)
        sleep_milliseconds(1);
    check_world_stops();
    reach_stage(2);
    join_thread(thread);
}

/* Until stage 2 there is no way to stop this thread. */
static void wait_unreachably(void)
{
    uint64_t all = UINT64_MAX, old;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof all) == 0);
    reach_stage(1);
    while (!has_reached_stage(2))
        sleep_milliseconds(1);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &old, NULL, sizeof old) == 0);
    await_stage(3);
}

TEST_WITH(silent_thread_means_nothing_is_reclaimed, UNLISTED)
{
    slot locals[BATCH];
    struct watch *garbage = watch_slots(locals);
    pthread_t thread = start_waiter(wait_unreachably);
    clear_slots(locals);
    GC_gcollect();
    churn(MIB);
    CHECK_INTACT(garbage);
    CHECK_INTACT(shared_watch);
    reach_stage(2);
    sleep_milliseconds(20);
    CHECK_RECLAIMED(garbage);
    CHECK_INTACT(shared_watch);
    reach_stage(3);
    join_thread(thread);
}

static void *outlive_main(void *unused UNUSED)
{
    slot locals[BATCH];
    sleep_milliseconds(50);
    CHECK_SCANNED(locals);
    puts("ok");
    exit(EXIT_SUCCESS);
}

/* The main thread stays in the kernel's list, and never answers. */
TEST(main_thread_has_exited)
{
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

TEST(main_thread_has_exited_through_the_redirect)
{
    start_thread(outlive_main, NULL);
    GC_pthread_exit(NULL);
}
