/* What the functions of gc_inspect.h return, on every system. */
#include "tests/support/cases.h"

#include <gc/gc_inspect.h>
#include <gc/gc_typed.h>

static slot root;

static NOINLINE void lose_batch(void)
{
    for (size_t i = 0; i < BATCH; i++) {
        opaque_pointer(GC_debug_malloc(40, "lost.c", 12));
        GC_free(opaque_pointer(GC_malloc(40)));
    }
}

static void check_that_a_batch_is_reported_once(void)
{
    root = GC_malloc(40);
    lose_batch();
    scrub_stack();
    long first = GC_report_leaks(), second = GC_report_leaks();
    CHECK(first >= MOST && first + second <= BATCH);
}

TEST_WITH(leaks_set_before_init, BEFORE_INIT)
{
    GC_set_find_leak(1);
    GC_INIT();
    check_that_a_batch_is_reported_once();
}

TEST(leaks_set_after_init)
{
    GC_free(GC_malloc(40));
    GC_set_find_leak(1);
    check_that_a_batch_is_reported_once();
}

TEST_WITH(leaks_after_any_collection, UNLISTED)
{
    lose_batch();
    collect();
    _Exit(0);
}

TEST(what_is_off_is_declined)
{
    CHECK(GC_report_leaks() == -1);
    CHECK(GC_write_profile(NULL) == -1);
}

static NOINLINE hidden_pointer hang_from(void **holder)
{
    *holder = GC_malloc(16);
    return hide(*holder);
}

/* With no call before it, the pointer need not pass through a register that calls preserve. */
static NOINLINE long ask_about(hidden_pointer target)
{
    return GC_why_alive(reveal(target));
}

static long path_length(hidden_pointer target)
{
    scrub_stack();
    return ask_about(target);
}

TEST(paths_follow_the_kind)
{
    root = GC_malloc(16);
    CHECK(path_length(hang_from(root)) == 2);
    root = GC_malloc_atomic(16);
    CHECK(path_length(hang_from(root)) == 0);
    CHECK(path_length(hang_from(GC_malloc_uncollectable(16))) == 2);

    const GC_word second_word_only = 2;
    root = GC_malloc_explicitly_typed(16, GC_make_descriptor(&second_word_only, 2));
    CHECK(path_length(hang_from(root)) == 0);
    CHECK(path_length(hang_from((void **)root + 1)) == 2);
}

TEST_WITH(paths_pass_over_labels, UNLISTED)
{
    root = GC_debug_malloc(40, "kept.c", 7);
    CHECK(GC_why_alive(root) == 1);
}

TEST(paths_to_what_is_no_object)
{
    void *freed = GC_malloc(16);
    GC_free(freed);
    CHECK(GC_why_alive(freed) == 0);
    CHECK(GC_why_alive(NULL) == 0);
    CHECK(GC_why_alive((const void *)&root) == 0);
}

TEST(paths_reclaim_nothing)
{
    static slot slots[BATCH];
    struct watch *watch = watch_slots(slots);
    hidden_pointer first = hide(slots[0]);
    clear_slots(slots);
    CHECK(path_length(first) == 0);
    CHECK_INTACT(watch);
    CHECK_RECLAIMED(watch);
}
