/* Forking at any moment, with no set-up. */
#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <link.h>
#include <unistd.h>

static slot inherited[BATCH];

static void *use_the_collector(void *watch)
{
    slot locals[BATCH];
    CHECK_SCANNED(locals);
    CHECK_INTACT(watch);
    return NULL;
}

static void be_a_child(void *watch)
{
    use_the_collector(watch);
}

static void be_a_busy_child(void *watch)
{
    join_thread(start_thread(use_the_collector, watch));
    churn_through_cycles(2);
    run_in_child(be_a_child, watch);
}

static void *fork_once(void *watch)
{
    run_in_child(be_a_child, watch);
    return NULL;
}

static void fork_beside(void *(*neighbour)(void *), void (*child)(void *), int forks)
{
    struct watch *watch = watch_slots(inherited);
    pthread_t threads[] = {start_thread(neighbour, NULL), start_thread(neighbour, NULL)};
    for (int i = 0; i < forks; i++)
        run_in_child(child, watch);
    reach_stage(1);
    for (size_t i = 0; i < LENGTH(threads); i++)
        join_thread(threads[i]);
    use_the_collector(watch);
}

static void *keep_collecting(void *unused)
{
    while (!has_reached_stage(1)) {
        churn(256 * KIB);
        GC_FREE(GC_MALLOC(MIB));
        GC_gcollect();
        GC_PREPARE_BLOCKING;
        usleep(100); /* the collector's lock need not be fair */
        GC_FINISH_BLOCKING;
    }
    return unused;
}

TEST(beside_collections)
{
    fork_beside(keep_collecting, be_a_child, 20);
}

static void *return_at_once(void *unused)
{
    return unused;
}

static void *keep_starting_threads(void *unused)
{
    while (!has_reached_stage(1))
        join_thread(start_thread(return_at_once, NULL));
    return unused;
}

TEST(beside_threads_that_come_and_go)
{
    fork_beside(keep_starting_threads, be_a_child, 20);
}

/* qemu cannot start a thread in the child of a threaded program. */
TEST_WITH(after_helpers_have_started, UNLISTED)
{
    void *heap = work_beside_a_large_heap();
    run_in_child(be_a_busy_child, watch_slots(inherited));
    opaque_pointer(heap);
}

TEST(from_another_thread)
{
    join_thread(start_thread(fork_once, watch_slots(inherited)));
}

static void reenter_as_a_child(void *watch)
{
    GC_call_with_gc_active(use_the_collector, watch);
}

static void *GC_CALLBACK fork_while_blocked(void *watch)
{
    run_in_child(reenter_as_a_child, watch);
    return NULL;
}

/* As Guile does. */
TEST(inside_do_blocking)
{
    slot locals[BATCH];
    GC_do_blocking(fork_while_blocked, watch_slots(locals));
    opaque_pointer(locals);
}

static void GC_CALLBACK fork_in_finalizer(void *object UNUSED, void *watch)
{
    if (!has_reached_stage(1)) {
        reach_stage(1);
        fork_once(watch);
    }
}

TEST(inside_a_finalizer)
{
    struct watch *watch = watch_slots(inherited);
    for (size_t i = 0; i < BATCH; i++)
        GC_register_finalizer(GC_MALLOC(16), fork_in_finalizer, watch, NULL, NULL);
    collect();
    CHECK(has_reached_stage(1));
}

static void allocate_in_handler(void)
{
    churn(64 * KIB);
}

/* Handlers that were registered first run while the collector's own hold its lock. */
TEST_WITH(with_handlers_that_allocate, BEFORE_INIT)
{
    CHECK(pthread_atfork(allocate_in_handler, allocate_in_handler, allocate_in_handler) == 0);
    GC_INIT();
    CHECK(pthread_atfork(allocate_in_handler, allocate_in_handler, allocate_in_handler) == 0);
    fork_once(watch_slots(inherited));
}

TEST_WITH(with_explicit_calls, BEFORE_INIT)
{
    GC_set_handle_fork(-1);
    GC_INIT();
    struct watch *watch = watch_slots(inherited);
    GC_atfork_prepare();
    pid_t child = fork();
    if (child == 0) {
        GC_atfork_child();
        use_the_collector(watch);
        _exit(EXIT_SUCCESS);
    }
    GC_atfork_parent();
    await_child(child);
    use_the_collector(watch);
}

static int stay_in_the_loader(struct dl_phdr_info *info UNUSED, size_t size UNUSED,
                              void *data UNUSED)
{
    reach_stage(1);
    await_stage(2);
    return 1;
}

static void *hold_the_loader_lock(void *unused)
{
    dl_iterate_phdr(stay_in_the_loader, NULL);
    return unused;
}

/* Neither process can take the lock, and in the child nobody will ever release it. */
TEST(while_the_loader_is_locked)
{
    struct watch *watch = watch_slots(inherited);
    pthread_t thread = start_thread(hold_the_loader_lock, NULL);
    await_stage(1);
    use_the_collector(watch);
    fork_once(watch);
    reach_stage(2);
    join_thread(thread);
}

static void exec_beside_collections(void *unused UNUSED)
{
    start_thread(keep_collecting, NULL);
    sleep_milliseconds(2);
    execl("/bin/sh", "sh", "-c", "exit 0", (char *)NULL);
    FAIL("cannot run the shell");
}

/* A stop signal that is pending across exec would kill the new program. */
TEST_WITH(exec_during_a_stop, UNLISTED)
{
    for (int i = 0; i < 60; i++)
        run_in_child(exec_beside_collections, NULL);
}
