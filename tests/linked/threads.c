/* Threads that the collector starts: their roots, their ends, and their blocking regions. */
#include "tests/support/cases.h"

#include <gc/javaxfc.h>

#include <sched.h>

static struct watch *_Atomic shared_watch;

/* Runs a thread that sets shared_watch and holds its objects between stages 1 and 2. */
static void check_thread_holds(void *(*body)(void *))
{
    pthread_t thread = start_thread(body, NULL);
    await_stage(1);
    CHECK_KEPT(shared_watch);
    reach_stage(2);
    join_thread(thread);
    CHECK_RECLAIMED(shared_watch);
}

static void *hold_still(void *result)
{
    scrub_stack();
    reach_stage(1);
    await_stage(2);
    return result;
}

static void *hold_on_stack(void *unused)
{
    slot locals[BATCH];
    CHECK(GC_thread_is_registered());
    shared_watch = watch_slots(locals);
    hold_still(NULL);
    opaque_pointer(locals);
    return unused;
}

TEST(stack_of_another_thread)
{
    check_thread_holds(hold_on_stack);
}

static void *check_shared_watch(void *unused)
{
    CHECK_KEPT(shared_watch);
    return unused;
}

static void check_from_another_thread(struct watch *watch)
{
    shared_watch = watch;
    scrub_stack();
    join_thread(start_thread(check_shared_watch, NULL));
}

TEST(stack_of_the_main_thread)
{
    slot locals[BATCH];
    check_from_another_thread(watch_slots(locals));
    opaque_pointer(locals);
}

static _Thread_local slot thread_slots[BATCH];

static void *hold_in_thread_locals(void *unused)
{
    shared_watch = watch_slots(thread_slots);
    return hold_still(unused);
}

TEST(thread_locals)
{
    CHECK_SCANNED(thread_slots);
    check_from_another_thread(watch_slots(thread_slots));
    check_thread_holds(hold_in_thread_locals);
}

/* More than glibc keeps in the thread's descriptor. */
static pthread_key_t keys[BATCH];

static NOINLINE struct watch *fill_keys(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        CHECK(pthread_setspecific(keys[i], watch_allocate(watch)) == 0);
    return watch;
}

static void *hold_in_keys(void *unused)
{
    shared_watch = fill_keys();
    return hold_still(unused);
}

TEST_WITH(keys, UNLISTED)
{
    for (size_t i = 0; i < BATCH; i++)
        CHECK(pthread_key_create(&keys[i], NULL) == 0);
    CHECK_KEPT(fill_keys());
    check_from_another_thread(fill_keys());
    check_thread_holds(hold_in_keys);
}

static void allocate_in_destructor(void *value UNUSED)
{
    slot locals[BATCH];
    CHECK_SCANNED(locals);
    reach_stage(1);
}

static void *set_first_key(void *value)
{
    CHECK(pthread_setspecific(keys[0], value) == 0);
    return NULL;
}

TEST(key_destructor_may_allocate)
{
    CHECK(pthread_key_create(&keys[0], allocate_in_destructor) == 0);
    join_thread(start_thread(set_first_key, keys));
    CHECK(has_reached_stage(1));
    collect();
}

static atomic_size_t finished;

static void *hand_back(void *object)
{
    if (finished++ % 2)
        pthread_exit(object);
    return object;
}

static NOINLINE pthread_t start_with_object(struct watch *watch)
{
    return start_thread(hand_back, watch_allocate(watch));
}

static struct watch *leave_results(pthread_t *threads)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++) {
        threads[i] = start_with_object(watch);
        collect();
    }
    while (finished < BATCH)
        collect();
    sleep_milliseconds(20);
    CHECK_KEPT(watch);
    return watch;
}

TEST(arguments_and_results_last_until_joined)
{
    pthread_t threads[BATCH];
    struct watch *watch = leave_results(threads);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(is_filled(join_thread(threads[i]), (int)i + 1, WATCHED_SIZE));
    CHECK_RECLAIMED(watch);
}

TEST(detaching_drops_the_result)
{
    pthread_t threads[BATCH];
    struct watch *watch = leave_results(threads);
    for (size_t i = 0; i < BATCH; i++)
        CHECK(pthread_detach(threads[i]) == 0);
    CHECK_RECLAIMED(watch);
}

static void *allocate_a_little(void *unused)
{
    churn(2 * KIB);
    return unused;
}

TEST(short_lived_threads_leave_nothing)
{
    for (int i = 0; i < 1500; i++)
        join_thread(start_thread(allocate_a_little, NULL));
    collect();
    CHECK_THAT(GC_get_memory_use(), <, 8 * MIB);
}

enum { OWN_OBJECTS = 20000 };

/* Takes one object and frees another, sits out some collections, and then goes on allocating. */
static void *allocate_around_a_collection(void *mark)
{
    void **objects = GC_MALLOC(OWN_OBJECTS * sizeof *objects);
    objects[0] = memset(GC_MALLOC(40), (int)(uintptr_t)mark, 40);
    GC_FREE(GC_MALLOC(40));
    finished++;
    await_stage(1);
    for (size_t i = 1; i < OWN_OBJECTS; i++) {
        CHECK(is_filled(objects[i] = GC_MALLOC(40), 0, 40));
        memset(objects[i], (int)(uintptr_t)mark, 40);
    }
    return objects;
}

TEST(unused_slots_are_not_given_out_twice)
{
    pthread_t threads[8];
    for (size_t i = 0; i < LENGTH(threads); i++) {
        threads[i] = start_thread(allocate_around_a_collection, (void *)(i + 1));
        while (finished <= i)
            collect();
        collect();
    }
    reach_stage(1);
    void **results[LENGTH(threads)];
    for (size_t i = 0; i < LENGTH(threads); i++)
        results[i] = join_thread(threads[i]);
    for (size_t i = 0; i < LENGTH(threads); i++)
        for (size_t j = 0; j < OWN_OBJECTS; j++)
            CHECK(is_filled(results[i][j], (int)i + 1, 40));
}

static void *hold_above_blocking(void *unused)
{
    slot locals[BATCH];
    shared_watch = watch_slots(locals);
    CHECK(GC_do_blocking(hold_still, keys) == keys);
    opaque_pointer(locals);
    return unused;
}

TEST(frames_above_do_blocking)
{
    check_thread_holds(hold_above_blocking);
}

static void *GC_CALLBACK reenter(void *unused)
{
    return GC_call_with_gc_active(hold_above_blocking, unused);
}

static void *block_twice(void *unused)
{
    slot locals[BATCH];
    struct watch *outer = watch_slots(locals);
    GC_do_blocking(reenter, NULL);
    CHECK_INTACT(outer);
    opaque_pointer(locals);
    return unused;
}

TEST(reentering_from_do_blocking)
{
    check_thread_holds(block_twice);
}

/* Gone from the frame, each pointer is as good as in a register that was saved too early. */
static void *move_within_a_region(void *unused)
{
    slot first = NULL, second = NULL;
    shared_watch = watch_new();
    first = watch_allocate(shared_watch);
    second = watch_allocate(shared_watch);
    scrub_stack();
    GC_PREPARE_BLOCKING;
    first = second = NULL;
    hold_still(NULL);
    GC_FINISH_BLOCKING;
    return first == second ? unused : NULL;
}

TEST(frame_changes_within_a_blocking_region)
{
    check_thread_holds(move_within_a_region);
}

static void *collect_when_told(void *unused)
{
    await_stage(1);
    collect();
    reach_stage(2);
    return unused;
}

static void *GC_CALLBACK see_no_collection(void *unused)
{
    reach_stage(1);
    sleep_milliseconds(50);
    CHECK(!has_reached_stage(2));
    return unused;
}

TEST(allocation_lock_keeps_collections_out)
{
    pthread_t thread = start_thread(collect_when_told, NULL);
    GC_call_with_alloc_lock(see_no_collection, NULL);
    join_thread(thread);
}

static void *count_until_told(void *unused)
{
    reach_stage(1);
    while (!has_reached_stage(2)) {
        finished++;
        GC_SAFEPOINT();
    }
    return unused;
}

TEST(stopping_the_world_by_hand)
{
    pthread_t thread = start_thread(count_until_told, NULL);
    await_stage(1);
    GC_stop_world_external();
    size_t count = finished;
    sleep_milliseconds(20);
    CHECK_THAT(finished, ==, count);
    GC_start_world_external();
    while (finished == count)
        sched_yield();
    reach_stage(2);
    join_thread(thread);
}

TEST(suspending_one_thread)
{
    pthread_t thread = start_thread(count_until_told, NULL);
    await_stage(1);
    GC_suspend_thread(thread);
    size_t count = finished;
    collect();
    sleep_milliseconds(20);
    CHECK(GC_is_thread_suspended(thread) && finished == count);
    GC_resume_thread(thread);
    CHECK(!GC_is_thread_suspended(thread));
    while (finished == count)
        sched_yield();
    reach_stage(2);
    join_thread(thread);
}

static void *suspend_itself(void *unused)
{
    slot locals[BATCH];
    struct watch *watch = watch_slots(locals);
    GC_suspend_thread(pthread_self());
    CHECK(has_reached_stage(1));
    CHECK_INTACT(watch);
    opaque_pointer(locals);
    return unused;
}

TEST(thread_suspends_itself)
{
    pthread_t thread = start_thread(suspend_itself, NULL);
    while (!GC_is_thread_suspended(thread))
        sleep_milliseconds(1);
    churn_through_cycles(2);
    reach_stage(1);
    GC_resume_thread(thread);
    join_thread(thread);
}

static void allocate_while_cancelled(void *watch)
{
    churn_through_cycles(1);
    CHECK_INTACT(watch);
    reach_stage(2);
}

static void *join_until_cancelled(void *other)
{
    slot locals[BATCH];
    pthread_cleanup_push(allocate_while_cancelled, watch_slots(locals));
    pthread_join(*(pthread_t *)other, NULL);
    pthread_cleanup_pop(false);
    opaque_pointer(locals);
    return NULL;
}

TEST_WITH(cancelled_while_joining, UNLISTED)
{
    pthread_t counter = start_thread(count_until_told, NULL);
    await_stage(1);
    pthread_t joiner = start_thread(join_until_cancelled, &counter);
    CHECK(pthread_cancel(joiner) == 0);
    CHECK(join_thread(joiner) == PTHREAD_CANCELED);
    join_thread(counter);
}

static void *call_malloc_until_told(void *unused)
{
    while (!has_reached_stage(1)) {
        free(opaque_pointer(malloc(5000)));
        GC_SAFEPOINT();
    }
    return unused;
}

/* The other thread is often stopped with libc's heap locked. */
TEST(collecting_beside_malloc)
{
    pthread_t thread = start_thread(call_malloc_until_told, NULL);
    for (int i = 0; i < 30; i++) {
        slot locals[BATCH];
        CHECK_KEPT(watch_slots(locals));
        opaque_pointer(locals);
    }
    reach_stage(1);
    join_thread(thread);
}
