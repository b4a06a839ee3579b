/* Cases for a program that is linked with libgc, and then has the other library preloaded. */
#include "tests/preload/leaking.h"

TEST(has_one_collector)
{
    void *block = must_malloc(1);
    CHECK(GC_base(block) == block);
    leak_and_check_bounded();
}

TEST(keeps_blocks_in_pointer_free_objects)
{
    struct node **places = GC_MALLOC_ATOMIC(LISTS * sizeof(void *));
    lists_fill(places, 1);
    leak_and_check_bounded();
    lists_check(places, 1);
}

/* So few blocks are spared, but that must not keep what they point to. */
TEST(leaked_blocks_keep_no_objects)
{
    for (size_t i = 0; i < 2000; i++) {
        void **leaked = opaque_pointer(must_malloc(sizeof *leaked));
        *leaked = GC_MALLOC_ATOMIC(200 * KIB);
    }
    CHECK_THAT(GC_get_heap_size(), <, 64 * MIB);
}

TEST(cannot_narrow_the_roots)
{
    static struct node *places[LISTS];
    GC_set_no_dls(1);
    GC_clear_roots();
    GC_exclude_static_roots(places, places + LISTS);
    lists_fill(places, 1);
    leak_and_check_bounded();
    lists_check(places, 1);
}

static void count_finalized(void *object, void *count)
{
    (void)object;
    ++*(size_t *)count;
}

TEST(has_its_objects_finalized)
{
    enum { OBJECTS = 1000 };
    static size_t finalized;
    void **pointer_free = GC_MALLOC_ATOMIC(OBJECTS * sizeof(void *));
    for (size_t i = 0; i < OBJECTS; i++)
        GC_REGISTER_FINALIZER(pointer_free[i] = GC_MALLOC(32), count_finalized, &finalized, NULL,
                              NULL);
    collect();
    GC_invoke_finalizers();
    CHECK_THAT(finalized, >=, OBJECTS * 9 / 10);
    opaque_pointer(pointer_free);
}

static atomic_int stopped_spinning;

/* Its only pointer is in a register. */
static void *spin_after_opting_out(void *unused)
{
    struct node *list = list_new(1);
    scrub_stack();
    GC_unregister_my_thread();
    reach_stage(1);
    while (!atomic_load(&stopped_spinning))
        list = opaque_pointer(list);
    list_check(list, 1);
    return unused;
}

TEST(cannot_exempt_a_thread)
{
    pthread_t thread = start_thread(spin_after_opting_out, NULL);
    await_stage(1);
    leak_and_check_bounded();
    atomic_store(&stopped_spinning, 1);
    join_thread(thread);
}
