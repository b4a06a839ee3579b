/* Mistakes that would corrupt the heap. Each must end in a message and an abort, so a case that
 * returns has failed; the list of runs holds the messages. */
#include "tests/support/cases.h"

static char *new_object(void)
{
    return opaque_pointer(GC_MALLOC(case_argument(48)));
}

TEST_WITH(double_free, UNLISTED)
{
    char *object = new_object();
    GC_FREE(object);
    GC_FREE(object);
}

TEST_WITH(double_free_of_uncollectable, UNLISTED)
{
    char *object = GC_MALLOC_UNCOLLECTABLE(48);
    GC_FREE(object);
    GC_FREE(object);
}

/* With few objects the first is still on the thread's free list, with many it has left it. */
TEST_WITH(double_free_after_others, UNLISTED)
{
    size_t count = case_argument(3);
    void **objects = GC_MALLOC(count * sizeof *objects);
    for (size_t i = 0; i < count; i++)
        objects[i] = GC_MALLOC_ATOMIC(48);
    for (size_t i = 0; i < count; i++)
        GC_FREE(objects[i]);
    GC_FREE(objects[0]);
}

TEST_WITH(double_free_across_a_collection, UNLISTED)
{
    char *object = new_object();
    GC_FREE(object);
    collect();
    GC_FREE(object);
}

static void *free_argument(void *object)
{
    GC_FREE(object);
    return NULL;
}

TEST_WITH(double_free_by_another_thread, UNLISTED)
{
    char *object = GC_MALLOC(1000);
    GC_FREE(object);
    join_thread(start_thread(free_argument, object));
}

TEST_WITH(free_of_interior, UNLISTED)
{
    GC_FREE(new_object() + case_argument(48) / 3);
}

TEST_WITH(realloc_of_freed, UNLISTED)
{
    char *object = new_object();
    GC_FREE(object);
    opaque_pointer(GC_REALLOC(object, 5000));
}

TEST_WITH(realloc_of_interior, UNLISTED)
{
    opaque_pointer(GC_REALLOC(new_object() + 16, 5000));
}

TEST_WITH(misaligned_link, UNLISTED)
{
    GC_general_register_disappearing_link((void **)(new_object() + 1), new_object());
}

static void GC_CALLBACK announce(const char *message UNUSED)
{
    fputs("the abort handler ran\n", stderr);
    fflush(stderr);
}

TEST_WITH(abort_handler, UNLISTED)
{
    GC_set_abort_func(announce);
    CHECK(GC_get_abort_func() == announce);
    GC_FREE(new_object() + 16);
}

TEST_WITH(abort_on_oom, UNLISTED)
{
    GC_abort_on_oom();
}
