/* Threads and processes, however they are started. */
#include "tests/wrappers/wrappers.h"

#include <aio.h>
#include <sched.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

static sem_t finished;

/* Holds a batch on its own stack, and sleeps, while another thread collects. */
static void hold_through_cycles(void)
{
    slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    for (GC_word goal = GC_get_gc_no() + 3; GC_get_gc_no() < goal;)
        CHECK(usleep(2000) == 0);
    CHECK_INTACT(watch);
    opaque_pointer(slots);
}

static int run_c_thread(void *block)
{
    CHECK(GC_thread_is_registered());
    hold_through_cycles();
    return is_filled(block, 5, 64) ? -42 : 0;
}

TEST(from_thrd_create)
{
    thrd_t thread;
    int result;
    start_collecting();
    CHECK(thrd_create(&thread, run_c_thread, memset(GC_MALLOC(64), 5, 64)) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -42);
    stop_collecting();
}

static void *pass_back(void *block)
{
    CHECK(GC_thread_is_registered());
    return block;
}

TEST(keep_arguments_and_results)
{
    static pthread_t threads[BATCH];
    struct watch *watch = watch_new();
    start_collecting();
    for (int i = 0; i < BATCH; i++)
        threads[i] = start_thread(pass_back, watch_allocate(watch));
    collect_times(3);
    CHECK_INTACT(watch);
    for (int i = 0; i < BATCH; i++)
        CHECK(is_filled(join_thread(threads[i]), i + 1, WATCHED_SIZE));
    stop_collecting();
}

static void *outlive_main(void *unused)
{
    hold_through_cycles();
    stop_collecting();
    puts("ok");
    return unused;
}

TEST(after_main_has_exited)
{
    start_collecting();
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static void on_event(union sigval unused)
{
    (void)unused;
    hold_through_cycles();
    sem_post(&finished);
}

TEST_WITH(from_timers_and_aio, UNLISTED)
{
    static struct aiocb request = {.aio_buf = "x", .aio_nbytes = 1};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD};
    event.sigev_notify_function = on_event;
    request.aio_sigevent = event;
    request.aio_fildes = open("/dev/null", O_WRONLY);
    timer_t timer;
    sem_init(&finished, 0, 0);
    start_collecting();
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL) == 0);
    CHECK(aio_write(&request) == 0);
    CHECK(sem_wait(&finished) == 0 && sem_wait(&finished) == 0);
    stop_collecting();
}

static int sleep_for_good(void *unused)
{
    (void)unused;
    for (reach_stage(1);; turns++)
        pause();
    return 0;
}

/* It shares the thread-local data of its parent, but its calls are not the parent's. */
TEST_WITH(from_raw_clone, UNLISTED)
{
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    char *stack = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start_collecting();
    CHECK(clone(sleep_for_good, stack + MIB, flags, NULL) > 0);
    await_stage(1);
    watch_for_standstill();
    run_through_cycles();
    hold_through_cycles();
    stop_collecting();
}

static void check_exit(pid_t child, int expected)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_THAT(status, ==, expected);
}

static void do_nothing(int number)
{
    (void)number;
}

static void end_process(int number)
{
    _exit(number);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
TEST(vfork_children_leave_the_parent_alone)
{
    handle(SIGUSR1, do_nothing, 0);
    start_collecting();
    pid_t child = vfork();
    if (child == 0) {
        signal(SIGUSR1, end_process);
        ualarm(2000, 0);
        pause();
        _exit(0);
    }
    watch_for_standstill();
    run_through_cycles();
    check_exit(child, SIGALRM);
    CHECK(signal(SIGUSR1, SIG_DFL) == do_nothing);
    hold_through_cycles();
    stop_collecting();
}

TEST(fork_vfork_and_spawn)
{
    char *arguments[] = {"true", NULL};
    start_collecting();
    for (GC_word goal = GC_get_gc_no() + 20; GC_get_gc_no() < goal;) {
        pid_t child = fork();
        if (child == 0) {
            start_collecting();
            hold_through_cycles();
            _exit(0);
        }
        check_exit(child, 0);
        if ((child = vfork()) == 0)
            _exit(execvp("true", arguments));
        check_exit(child, 0);
        CHECK(posix_spawnp(&child, "true", NULL, NULL, arguments, environ) == 0);
        check_exit(child, 0);
    }
    stop_collecting();
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static void *collect_for_good(void *unused)
{
    for (;;)
        try_to_collect();
    return unused;
}

static void execute_during_stops(int way)
{
    /* Copying a large environment leaves time for a stop to begin. */
    static char padding[100000] = "PADDING=";
    memset(strchr(padding, '\0'), 'x', sizeof padding - 10);
    char *environment[] = {"STATUS=3", padding, padding, padding, padding, padding, padding, NULL};
    GC_word before = GC_get_gc_no();
    start_thread(collect_for_good, NULL);
    while (GC_get_gc_no() < before + 2)
        GC_SAFEPOINT();
    for (double end = seconds_now() + 0.002; seconds_now() < end;)
        GC_SAFEPOINT();
    if (way == 0)
        execl("/bin/sh", "sh", "-c", "exit 3", NULL);
    else if (way == 1)
        execlp("sh", "sh", "-c", "exit $0", "3", NULL);
    else if (way == 2)
        execle("/bin/sh", "sh", "-c", "exit $STATUS", NULL, environment);
    else
        execve("/bin/sh", (char *[]){"sh", "-c", "exit $STATUS", NULL}, environment);
    FAIL("exec");
}

TEST(exec_takes_no_stop_along)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0)
            execute_during_stops(i % 4);
        check_exit(child, 3 << 8);
    }
}

static void *spin_without_polls(void *unused)
{
    slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    for (reach_stage(1); !has_reached_stage(2);)
        continue;
    await_stage(3);
    CHECK_INTACT(watch);
    opaque_pointer(slots);
    return unused;
}

TEST_WITH(that_never_poll, UNLISTED)
{
    pthread_t thread = start_thread(spin_without_polls, NULL);
    await_stage(1);
    GC_word before = GC_get_gc_no();
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no() - before, ==, !is_cooperative());
    reach_stage(2);
    collect_times(1);
    reach_stage(3);
    join_thread(thread);
}
