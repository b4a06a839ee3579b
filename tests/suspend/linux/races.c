/* Stops that meet the program's signal handlers, cancellation, fork, and threads that are deaf for
 * a moment. */
#include "tests/suspend/worker.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_size_t handled;

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void signal_and_wait(pthread_t thread)
{
    size_t before = handled;
    CHECK(pthread_kill(thread, SIGUSR1) == 0);
    while (handled == before)
        sched_yield();
}

static void count_signal(int number)
{
    (void)number;
    GC_PREPARE_BLOCKING;
    handled++;
    GC_FINISH_BLOCKING;
}

TEST(handlers_do_not_run_on_a_stopped_thread)
{
    handle(SIGUSR1, count_signal);
    struct worker *worker = worker_start(poll_once);
    for (int round = 0; round < 100; round++) {
        /* The last handler has returned, and so left its region, once the worker has stepped. */
        for (size_t steps = worker->steps; worker->steps == steps;)
            sched_yield();
        size_t before = handled;
        GC_stop_world_external();
        CHECK(pthread_kill(worker->thread, SIGUSR1) == 0);
        usleep(100);
        CHECK_THAT(handled, ==, before);
        GC_start_world_external();
        while (handled == before)
            sched_yield();
    }
    worker_join(worker);
}

static atomic_bool world_is_stopped;

static void *check_world_runs(void *unused)
{
    CHECK(!world_is_stopped);
    GC_PREPARE_BLOCKING;
    GC_FINISH_BLOCKING;
    return unused;
}

static void reenter(int number)
{
    count_signal(number);
    GC_call_with_gc_active(check_world_runs, NULL);
}

static void cross_regions(void)
{
    GC_PREPARE_BLOCKING;
    GC_call_with_gc_active(check_world_runs, NULL);
    GC_FINISH_BLOCKING;
    CHECK(!world_is_stopped);
}

static void note_stop(GC_EventType event)
{
    world_is_stopped = event == GC_EVENT_POST_STOP_WORLD ||
                       (world_is_stopped && event != GC_EVENT_PRE_START_WORLD);
}

TEST(handlers_interrupt_entering_and_leaving)
{
    handle(SIGUSR1, reenter);
    GC_set_on_collection_event(note_stop);
    struct worker *worker = worker_start(cross_regions);
    for (double end = seconds_now() + 0.5; seconds_now() < end;) {
        for (int signals = 0; signals < 10; signals++)
            signal_and_wait(worker->thread);
        CHECK(pthread_kill(worker->thread, SIGUSR1) == 0);
        collect();
    }
    check_worker_stops(worker);
    worker_join(worker);
}

static void allocate_in_handler(int number)
{
    (void)number;
    churn(KIB);
    handled++;
}

static void *interrupt_joiner(void *joiner)
{
    sleep_milliseconds(50);
    signal_and_wait(*(pthread_t *)joiner);
    return NULL;
}

TEST(handler_allocates_inside_the_redirected_join)
{
    handle(SIGUSR1, allocate_in_handler);
    pthread_t self = pthread_self();
    join_thread(start_thread(interrupt_joiner, &self));
    check_stops_with(sleep_in_region);
}

static void *wait_for_ever(void *unused)
{
    reach_stage(1);
    for (;;)
        pause();
    return unused;
}

static void finish_and_allocate(void *unused)
{
    (void)unused;
    GC_FINISH_BLOCKING;
    churn(KIB);
    reach_stage(2);
}

static void *block_with_a_clean_up(void *unused)
{
    pthread_cleanup_push(finish_and_allocate, NULL);
    GC_PREPARE_BLOCKING;
    wait_for_ever(NULL);
    pthread_cleanup_pop(true);
    return unused;
}

TEST(cancellation_during_a_stop)
{
    pthread_t thread = start_thread(block_with_a_clean_up, NULL);
    await_stage(1);
    GC_stop_world_external();
    CHECK(pthread_cancel(thread) == 0);
    sleep_milliseconds(10);
    CHECK(!has_reached_stage(2));
    GC_start_world_external();
    CHECK(join_thread(thread) == PTHREAD_CANCELED && has_reached_stage(2));
    collect();
}

static void *block_for_ever(void *unused)
{
    return GC_do_blocking(wait_for_ever, unused);
}

/* The next thread takes over the record. */
TEST(cancellation_inside_a_region_leaves_nothing_behind)
{
    pthread_t thread = start_thread(block_for_ever, NULL);
    await_stage(1);
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
    check_stops_with(poll_once);
}

static void collect_in_child(void *unused)
{
    (void)unused;
    collect();
}

static void *fork_while_exempt(void *unused)
{
    GC_unregister_my_thread();
    run_in_child(collect_in_child, NULL);
    CHECK(!GC_thread_is_registered());
    return unused;
}

TEST(fork_does_not_register_a_thread)
{
    join_thread(start_thread(fork_while_exempt, NULL));
}

static void *wait_unregistered(void *slots)
{
    slot kept[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        kept[i] = ((slot *)slots)[i];
    clear_slots(slots);
    reach_stage(1);
    while (!has_reached_stage(2))
        sleep_milliseconds(1);
    return kept[0];
}

#undef pthread_create

TEST_WITH(stranger_with_an_ordinary_signal, BEFORE_INIT | UNLISTED)
{
    GC_set_suspend_signal(SIGUSR2);
    GC_INIT();
    slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, wait_unregistered, (void *)slots) == 0);
    await_stage(1);
    CHECK_KEPT(watch);
    reach_stage(2);
    join_thread(thread);
    CHECK_RECLAIMED(watch);
}

static pthread_mutex_t inner_lock = PTHREAD_MUTEX_INITIALIZER;

/* Like libc as a thread ends, it waits for a lock with every signal blocked. */
static void *lock_deafly(void *unused)
{
    uint64_t all = UINT64_MAX, before;
    await_stage(1);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all) == 0);
    reach_stage(2);
    pthread_mutex_lock(&inner_lock);
    pthread_mutex_unlock(&inner_lock);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before) == 0);
    return unused;
}

static void *hold_until_stopped(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_mutex_lock(&inner_lock);
    reach_stage(1);
    sigsuspend(&none);
    pthread_mutex_unlock(&inner_lock);
    return unused;
}

TEST_WITH(deaf_thread_waits_for_a_stopped_one, UNLISTED)
{
    pthread_t deaf = start_thread(lock_deafly, NULL);
    pthread_t holder = start_thread(hold_until_stopped, NULL);
    await_stage(2);
    sleep_milliseconds(50);
    collect();
    join_thread(deaf);
    join_thread(holder);
}

static void unmap_in_a_region(void)
{
    const size_t size = 8 * MIB;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    GC_PREPARE_BLOCKING;
    memset(memory, 1, size);
    CHECK(munmap(memory, size) == 0);
    GC_FINISH_BLOCKING;
}

/* As pthread_join does with a stack. It matters when preloaded, since every mapping is a root. */
TEST(mapping_goes_during_a_pause)
{
    struct worker *worker = worker_start(unmap_in_a_region);
    while (worker->steps < 50)
        collect();
    CHECK_INTACT(worker->watch);
    worker_join(worker);
}

static void *allocate_and_read_key(void *key)
{
    churn(KIB);
    return pthread_getspecific(*(pthread_key_t *)key);
}

static void *block_until_cancelled(void *unused)
{
    churn(KIB);
    GC_PREPARE_BLOCKING;
    reach_stage(1);
    pause();
    GC_FINISH_BLOCKING;
    return unused;
}

/* libc unmaps so large a stack at once, and the collector must have heard of the thread's end. */
static void cancel_a_blocked_thread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, 64 * MIB) == 0);
    CHECK(pthread_create(&thread, &attributes, block_until_cancelled, NULL) == 0);
    await_stage(1);
    CHECK(pthread_cancel(thread) == 0 && join_thread(thread) == PTHREAD_CANCELED);
    collect();
}

TEST_WITH(every_key_is_taken, BEFORE_INIT)
{
    pthread_key_t first, other;
    CHECK(pthread_key_create(&first, NULL) == 0);
    while (pthread_key_create(&other, NULL) == 0)
        continue;
    GC_INIT();
    CHECK(allocate_and_read_key(&first) == NULL);
    CHECK(join_thread(start_thread(allocate_and_read_key, &first)) == NULL);
    cancel_a_blocked_thread();
}
