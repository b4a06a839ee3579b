/* Each of these ends the program with a message. */
#include "tests/support/cases.h"

/* The thread's cache is stocked first, so that the fast path could have served. */
TEST_WITH(allocation_in_a_region, UNLISTED)
{
    size_t size = case_argument(0);
    opaque_pointer(GC_MALLOC(size));
    GC_PREPARE_BLOCKING;
    opaque_pointer(GC_MALLOC(size));
    GC_FINISH_BLOCKING;
}

static void *allocate(void *unused)
{
    (void)unused;
    return GC_MALLOC(16);
}

TEST_WITH(allocation_in_do_blocking, UNLISTED)
{
    GC_do_blocking(allocate, NULL);
}

TEST_WITH(finish_alone, BEFORE_INIT | UNLISTED)
{
    GC_FINISH_BLOCKING;
}

TEST_WITH(finish_twice, UNLISTED)
{
    GC_PREPARE_BLOCKING;
    GC_FINISH_BLOCKING;
    GC_FINISH_BLOCKING;
}

static void *finish(void *unused)
{
    GC_FINISH_BLOCKING;
    return unused;
}

TEST_WITH(finish_in_a_callback, UNLISTED)
{
    GC_PREPARE_BLOCKING;
    GC_call_with_gc_active(finish, NULL);
}

static void *prepare(void *unused)
{
    GC_PREPARE_BLOCKING;
    return unused;
}

TEST_WITH(callback_left_blocking, UNLISTED)
{
    GC_PREPARE_BLOCKING;
    GC_call_with_gc_active(prepare, NULL);
}
