/* A thread in a blocking region counts as stopped, in every mode. */
#include "tests/suspend/worker.h"

#include <gc/javaxfc.h>

TEST(cannot_be_left_during_a_stop)
{
    check_stops_with(sleep_in_region);
}

static void cross_with_errno(void)
{
    errno = EDOM;
    GC_PREPARE_BLOCKING;
    CHECK(errno == EDOM);
    errno = ERANGE;
    GC_FINISH_BLOCKING;
    CHECK(errno == ERANGE);
}

TEST(preserve_errno)
{
    check_stops_with(cross_with_errno);
}

static void wait_without_polling(int stage)
{
    while (!has_reached_stage(stage))
        sleep_milliseconds(1);
}

/* Runs `step`, which must reach stage 1, and then stage 3 while the world is stopped. */
static void check_runs_during_a_stop(void (*step)(void))
{
    struct worker *worker = worker_start(step);
    await_stage(1);
    CHECK_KEPT(worker->watch);
    GC_stop_world_external();
    reach_stage(2);
    wait_without_polling(3);
    sleep_milliseconds(5);
    CHECK_THAT(worker->steps, ==, 0);
    worker->dismissed = true;
    GC_start_world_external();
    worker_join(worker);
}

static void *wait_in_inner_region(void *unused)
{
    reach_stage(1);
    wait_without_polling(2);
    return unused;
}

static void nest_regions(void)
{
    GC_PREPARE_BLOCKING;
    GC_PREPARE_BLOCKING;
    GC_do_blocking(wait_in_inner_region, NULL);
    GC_FINISH_BLOCKING;
    GC_SAFEPOINT();
    reach_stage(3);
    GC_FINISH_BLOCKING;
}

TEST(nest_and_ignore_polls)
{
    check_runs_during_a_stop(nest_regions);
}

static struct watch *_Atomic moved;

/* The only pointers leave the frame for unscanned memory, as they might for registers. */
static void block_with_a_large_frame(void)
{
    slot frame[64 * BATCH], *elsewhere = unscanned_memory(BATCH * sizeof(slot));
    slot *top = frame + LENGTH(frame) - BATCH;
    struct watch *watch = watch_slots(top);
    scrub_stack();
    GC_PREPARE_BLOCKING;
    for (size_t i = 0; i < BATCH; i++)
        elsewhere[i] = top[i];
    clear_slots(top);
    moved = watch;
    reach_stage(1);
    wait_without_polling(2);
    reach_stage(3);
    CHECK_INTACT(moved);
    GC_FINISH_BLOCKING;
}

TEST(keep_what_a_large_frame_held_on_entry)
{
    check_runs_during_a_stop(block_with_a_large_frame);
}

static void *reenter(void *depth)
{
    int *volatile own = GC_NEW(int);
    *own = (int)(intptr_t)depth;
    GC_PREPARE_BLOCKING;
    if (depth != NULL)
        GC_call_with_gc_active(reenter, (void *)((intptr_t)depth - 1));
    GC_FINISH_BLOCKING;
    CHECK(*own == (intptr_t)depth);
    return NULL;
}

static void reenter_deeply(void)
{
    reenter((void *)200);
}

TEST(are_left_for_callbacks_to_any_depth)
{
    check_stops_with(reenter_deeply);
}

static void *register_for_a_moment(void *unused)
{
    churn(KIB);
    GC_unregister_my_thread();
    return unused;
}

static void opt_out_and_back(void)
{
    for (int round = 0; round < 2; round++) {
        GC_PREPARE_BLOCKING;
        GC_call_with_gc_active(register_for_a_moment, NULL);
        GC_FINISH_BLOCKING;
    }
    churn(KIB);
}

static void *opt_out_then_poll(void *unused)
{
    opt_out_and_back();
    slot kept[BATCH];
    moved = watch_slots(kept);
    reach_stage(1);
    await_stage(2);
    return unused;
}

TEST(survive_a_callback_that_unregisters)
{
    pthread_t thread = start_thread(opt_out_then_poll, NULL);
    await_stage(1);
    CHECK_KEPT(moved);
    reach_stage(2);
    join_thread(thread);
}

static void *wait_for_stage_two(void *unused)
{
    reach_stage(1);
    await_stage(2);
    return unused;
}

static void join_a_waiter(void)
{
    join_thread(start_thread(wait_for_stage_two, NULL));
}

TEST(include_the_redirected_join)
{
    struct worker *worker = worker_start(join_a_waiter);
    await_stage(1);
    CHECK_KEPT(worker->watch);
    worker->dismissed = true;
    reach_stage(2);
    worker_join(worker);
}

static void hold_the_lock_briefly(void)
{
    GC_alloc_lock();
    sleep_milliseconds(1);
    GC_alloc_unlock();
    sleep_in_region();
}

static void suspend_within_a_stop(pthread_t thread)
{
    GC_stop_world_external();
    GC_suspend_thread(thread);
    GC_start_world_external();
}

/* A thread that is suspended as it waits for the lock must not take the next waiter's turn. */
TEST(include_the_wait_for_the_lock)
{
    struct worker *first = worker_start(hold_the_lock_briefly);
    struct worker *second = worker_start(hold_the_lock_briefly);
    for (int round = 0; round < 60; round++) {
        GC_alloc_lock();
        sleep_milliseconds(3);
        GC_alloc_unlock();
        if (round % 2 == 0)
            GC_suspend_thread(first->thread);
        else
            suspend_within_a_stop(first->thread);
        for (size_t steps = second->steps; second->steps < steps + 2;)
            sleep_in_region();
        GC_resume_thread(first->thread);
    }
    check_worker_stops(second);
    worker_join(first);
    worker_join(second);
}
