/* Nothing has a fixed size: graphs of any depth or width, and any number of roots and threads. */
#include "tests/support/cases.h"

/* The link is in either field by turns, so no order of scanning keeps the mark stack short. */
TEST(long_list)
{
    size_t count = case_argument(2000000), seen = 0;
    void **list = GC_MALLOC(3 * sizeof(void *));
    struct watch *watch = watch_new();
    for (size_t i = 0; i < count; i++) {
        void **node = GC_MALLOC(3 * sizeof(void *));
        CHECK(node);
        node[i % 2] = list;
        node[!(i % 2)] = i % 8 < 2 ? GC_MALLOC(8) : NULL;
        node[2] = i % (count / BATCH) == 0 ? watch_allocate(watch) : NULL;
        list = node;
    }
    CHECK_KEPT(watch);
    for (size_t i = count; i-- > 0; list = list[i % 2])
        seen += list != NULL;
    CHECK_THAT(seen, ==, count);
}

TEST(wide_array)
{
    size_t count = case_argument(2000000);
    size_t **array = GC_MALLOC(count * sizeof *array);
    struct watch *watch = watch_new();
    CHECK(array);
    for (size_t i = 0; i < count; i++) {
        array[i] = GC_NEW(size_t);
        *array[i] = i;
        if ((count - 1 - i) % (count / BATCH) == 0)
            watch_object(watch, array[i]);
    }
    CHECK_KEPT(watch);
    for (size_t i = 0; i < count; i++)
        CHECK_THAT(*array[i], ==, i);
}

TEST(many_roots)
{
    /* The gap keeps neighbouring ranges from being merged. */
    struct root {
        size_t *object;
        char gap[56];
    };
    size_t count = 20000;
    struct root *roots = unscanned_memory(count * sizeof *roots);
    struct watch *watch = watch_new();
    for (size_t i = 0; i < count; i++) {
        GC_add_roots(&roots[i].object, &roots[i].object + 1);
        roots[i].object = GC_MALLOC(32);
        roots[i].object[2] = i;
        if (i % (count / BATCH) == 0)
            watch_object(watch, roots[i].object);
    }
    CHECK_KEPT(watch);
    for (size_t i = 0; i < count; i++)
        CHECK_THAT(roots[i].object[2], ==, i);
    GC_remove_roots(roots, roots + count);
    CHECK_RECLAIMED(watch);
}

TEST(many_expansions)
{
    static slot slots[BATCH];
    for (int i = 0; i < 5000; i++)
        CHECK(GC_expand_hp(64 * KIB));
    CHECK_SCANNED(slots);
}

static atomic_size_t threads_ready;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *hold_an_object(void *unused)
{
    void *object = memset(GC_MALLOC(32), 7, 32);
    threads_ready++;
    GC_PREPARE_BLOCKING;
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    GC_FINISH_BLOCKING;
    CHECK(is_filled(object, 7, 32));
    return unused;
}

TEST(many_threads)
{
    size_t count = case_argument(300);
    pthread_t *threads = unscanned_memory(count * sizeof *threads);
    pthread_attr_t small_stack;
    CHECK(pthread_attr_init(&small_stack) == 0);
    CHECK(pthread_attr_setstacksize(&small_stack, 256 * KIB) == 0);
    pthread_mutex_lock(&gate);
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &small_stack, hold_an_object, NULL) == 0);
    while (threads_ready < count)
        churn(KIB);
    collect();
    churn(16 * MIB);
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < count; i++)
        join_thread(threads[i]);
    free(threads);
}

static void GC_CALLBACK count_call(void *object UNUSED, void *counter)
{
    ++*(size_t *)counter;
}

TEST(many_finalizers_and_links)
{
    static size_t finalized;
    size_t count = 300000, cleared = 0;
    void **table = GC_MALLOC(count * sizeof *table);
    void **links = unscanned_memory(count * sizeof *links);
    for (size_t i = 0; i < count; i++) {
        links[i] = table[i] = GC_MALLOC(16);
        GC_register_finalizer(table[i], count_call, &finalized, NULL, NULL);
        CHECK(GC_general_register_disappearing_link(&links[i], table[i]) == GC_SUCCESS);
    }
    for (size_t i = 0; i < count; i += 2)
        table[i] = NULL;
    collect();
    for (size_t i = 0; i < count; i++) {
        CHECK(!table[i] || links[i] == table[i]);
        cleared += !links[i];
    }
    CHECK_THAT(cleared, >, count / 2 - BATCH);
    CHECK_THAT(finalized, ==, cleared);
}

static unsigned warnings;

static void GC_CALLBACK count_warning(char *format UNUSED, GC_word argument UNUSED)
{
    warnings++;
}

static NOINLINE hidden_pointer use_buffer(size_t size)
{
    return hide((char *)memset(GC_MALLOC(size), 0, 4096) + size / 2);
}

/* Integers that look like addresses in free space must not drive large blocks elsewhere. */
TEST(repeated_large_blocks)
{
    static slot noise[8];
    GC_set_warn_proc(count_warning);
    for (size_t round = 0; round < 100; round++) {
        hidden_pointer middle = use_buffer(8 * MIB);
        collect();
        noise[round % LENGTH(noise)] = reveal(middle);
        collect();
        CHECK_THAT(GC_get_heap_size(), <, 256 * MIB);
    }
    CHECK_THAT(warnings, ==, 0);
}
