/* Running threads stop, in every mode. */
#include "tests/suspend/worker.h"

TEST(placed_by_hand)
{
    check_stops_with(poll_once);
}

static void allocate_small(void)
{
    opaque_pointer(GC_MALLOC(24));
}

TEST(in_allocation)
{
    check_stops_with(allocate_small);
}

/* This never uses up a run, and so never leaves the fast paths by itself. */
static void allocate_and_free(void)
{
    GC_FREE(opaque_pointer(GC_MALLOC(24)));
}

TEST(in_a_loop_that_frees_what_it_allocates)
{
    check_stops_with(allocate_and_free);
}

static void poll_with_errno(void)
{
    errno = EDOM;
    GC_SAFEPOINT();
    CHECK(errno == EDOM);
}

TEST(preserve_errno)
{
    check_stops_with(poll_with_errno);
}

static void check_progress_beside_collections(void (*step)(void))
{
    struct worker *worker = worker_start(step);
    for (int round = 0; round < 50; round++)
        for (size_t steps = worker->steps, tries = 0; worker->steps == steps; tries++) {
            CHECK_THAT(tries, <, 20000);
            collect();
        }
    worker_join(worker);
}

static void take_the_lock(void)
{
    GC_get_heap_size();
    GC_alloc_lock();
    GC_alloc_unlock();
    GC_SAFEPOINT();
}

TEST(threads_get_on_between_collections)
{
    check_progress_beside_collections(poll_once);
    check_progress_beside_collections(sleep_in_region);
    check_progress_beside_collections(take_the_lock);
}

static void *allocate_briefly(void *unused)
{
    churn(KIB);
    return unused;
}

static void start_and_join(void)
{
    join_thread(start_thread(allocate_briefly, NULL));
}

TEST(beside_threads_that_start_and_end)
{
    struct worker *worker = worker_start(start_and_join);
    while (worker->steps < 300)
        collect();
    CHECK_INTACT(worker->watch);
    worker_join(worker);
}

static void do_nothing(void)
{
}

TEST_WITH(are_not_needed_with_signals, UNLISTED)
{
    check_stops_with(do_nothing);
}
