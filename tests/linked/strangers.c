/* Threads that were started behind the collector's back, as another library would. */
#define GC_NO_THREAD_REDIRECTS
#include "tests/support/cases.h"

static pthread_t start_stranger(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void join_stranger(pthread_t thread)
{
    GC_PREPARE_BLOCKING;
    CHECK(pthread_join(thread, NULL) == 0);
    GC_FINISH_BLOCKING;
}

static void *allocate_and_collect(void *unused)
{
    slot locals[BATCH];
    struct watch *watch = watch_slots(locals);
    churn_through_cycles(1);
    CHECK_KEPT(watch);
    opaque_pointer(locals);
    return unused;
}

TEST(may_allocate_unannounced)
{
    for (int i = 0; i < 3; i++) {
        join_stranger(start_stranger(allocate_and_collect, NULL));
        collect();
    }
}

TEST_WITH(may_be_the_first_caller, BEFORE_INIT)
{
    pthread_t thread = start_stranger(allocate_and_collect, NULL);
    CHECK(pthread_join(thread, NULL) == 0);
    allocate_and_collect(NULL);
}

static slot handed_over[BATCH];

static NOINLINE void *take_and_wait(void *unused)
{
    slot locals[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        locals[i] = handed_over[i];
    clear_slots(handed_over);
    reach_stage(1);
    await_stage(2);
    opaque_pointer(locals);
    return unused;
}

static void check_stranger_holds(void *(*body)(void *))
{
    struct watch *watch = watch_slots(handed_over);
    collect(); /* libc's first pthread_create may then undo what the collector has set up */
    pthread_t thread = start_stranger(body, NULL);
    await_stage(1);
    CHECK_KEPT(watch);
    reach_stage(2);
    join_stranger(thread);
    CHECK_RECLAIMED(watch);
}

/* Needs the kernel's list of threads, and a way to stop one that never polls. */
TEST_WITH(that_never_call_the_collector, UNLISTED)
{
    check_stranger_holds(take_and_wait);
}

static void *GC_CALLBACK register_and_hold(struct GC_stack_base *base, void *unused)
{
    CHECK(!GC_thread_is_registered());
    CHECK(GC_register_my_thread(base) == GC_SUCCESS);
    CHECK(GC_register_my_thread(base) == GC_DUPLICATE);
    CHECK(GC_thread_is_registered());
    take_and_wait(NULL);
    CHECK(GC_unregister_my_thread() == GC_SUCCESS);
    CHECK(!GC_thread_is_registered());
    return unused;
}

static void *register_from_here(void *unused)
{
    return GC_call_with_stack_base(register_and_hold, unused);
}

static void *register_whole_stack(void *unused)
{
    struct GC_stack_base base;
    CHECK(GC_get_stack_base(&base) == GC_SUCCESS);
    CHECK_THAT((uintptr_t)base.mem_base - (uintptr_t)&base, <, MIB);
    return register_and_hold(&base, unused);
}

TEST(register_with_a_frame)
{
    GC_allow_register_threads();
    check_stranger_holds(register_from_here);
}

TEST(register_with_the_whole_stack)
{
    GC_allow_register_threads();
    check_stranger_holds(register_whole_stack);
}

static void *opt_out_and_wait(void *unused)
{
    struct GC_stack_base base;
    CHECK(GC_get_stack_base(&base) == GC_SUCCESS && GC_register_my_thread(&base) == GC_SUCCESS);
    CHECK(GC_unregister_my_thread() == GC_SUCCESS);
    return take_and_wait(unused);
}

TEST(unregistering_opts_out)
{
    GC_allow_register_threads();
    struct watch *watch = watch_slots(handed_over);
    pthread_t thread = start_stranger(opt_out_and_wait, NULL);
    await_stage(1);
    CHECK_RECLAIMED(watch);
    reach_stage(2);
    join_stranger(thread);
}
