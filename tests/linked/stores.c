/* Stores that a minor or concurrent cycle must not miss. The list of runs forces each schedule. */
#include "tests/support/cases.h"

#include <gc/gc_typed.h>

static void check_new_objects_in(slot *table)
{
    for (int round = 0; round < 2; round++) {
        churn_through_cycles(1);
        struct watch *watch = watch_pages(table);
        scrub_stack();
        churn_through_cycles(2);
        CHECK_INTACT(watch);
    }
    opaque_pointer(table);
}

static const size_t table_size = sizeof(slot) * PAGE_SLOTS * BATCH;

TEST(into_old_objects)
{
    check_new_objects_in(GC_MALLOC(table_size));
    check_new_objects_in(GC_MALLOC_UNCOLLECTABLE(table_size));
}

/* Growing may remap an object's pages, and so may giving memory back. */
TEST(into_remapped_memory)
{
    slot *table = GC_MALLOC(4 * MIB);
    churn_through_cycles(2);
    table = GC_REALLOC((void *)table, 16 * MIB);
    check_new_objects_in(table + 8 * MIB / sizeof(slot));
    GC_FREE((void *)table);
    GC_gcollect_and_unmap();
    check_new_objects_in(GC_MALLOC(8 * MIB));
}

TEST(by_the_kernel)
{
    static slot staging[BATCH];
    struct channel channel = channel_open();
    slot *table = GC_MALLOC(table_size);
    for (int round = 0; round < 3; round++) {
        churn_through_cycles(1);
        struct watch *watch = watch_slots(staging);
        channel_copy(channel, (void *)(table + PAGE_SLOTS), (void *)staging, sizeof staging);
        clear_slots(staging);
        scrub_stack();
        churn_through_cycles(2);
        CHECK_INTACT(watch);
    }
    channel_close(channel);
    opaque_pointer(table);
}

static void **build_tree(int depth)
{
    void **node = GC_MALLOC(3 * sizeof *node);
    for (size_t side = 0; side < 2 && depth > 0; side++)
        node[side] = build_tree(depth - 1);
    return node;
}

/* Runs `body` while this thread drives cycles over a heap that takes a while to trace. */
static void run_beside_cycles(void *(*body)(void *), void *argument, const struct watch *watch)
{
    void **tree = build_tree(16);
    pthread_t thread = start_thread(body, argument);
    churn_through_cycles(10);
    reach_stage(1);
    join_thread(thread);
    CHECK_INTACT(watch);
    opaque_pointer(tree);
}

static void *shuffle(void *argument)
{
    slot *table = argument;
    for (uint64_t random = 1; !has_reached_stage(1);) {
        slot *first = &table[random_below(&random, BATCH) * PAGE_SLOTS];
        slot *second = &table[random_below(&random, (size_t)BATCH * 20) * PAGE_SLOTS];
        void *held = *first;
        *first = *second;
        GC_SAFEPOINT();
        *second = held;
    }
    return NULL;
}

/* The thread stores as soon as it is resumed, which may be before pages are protected. */
TEST(of_the_only_pointer_during_a_trace)
{
    slot *table = GC_MALLOC(20 * table_size);
    run_beside_cycles(shuffle, (void *)table, watch_pages(table));
    opaque_pointer(table);
}

static void *rehouse(void *argument)
{
    slot **home = argument;
    for (uint64_t random = 1; !has_reached_stage(1);) {
        size_t size = BATCH * sizeof(slot) << random_below(&random, 9);
        slot *next = GC_MALLOC(size), *old = *home;
        memcpy((void *)next, (void *)old, BATCH * sizeof(slot));
        *home = next;
        GC_FREE((void *)old);
        GC_FREE(opaque_pointer(memset(GC_MALLOC_ATOMIC(size), 0xdd, size)));
    }
    return NULL;
}

/* An object is freed, and its block takes another size or kind, while a marker has it queued. */
TEST(into_blocks_reused_during_a_trace)
{
    static slot *home;
    home = GC_MALLOC(BATCH * sizeof(slot));
    run_beside_cycles(rehouse, &home, watch_slots(home));
}

TEST(into_typed_objects)
{
    GC_word bitmap[PAGE_SLOTS * BATCH / GC_WORDSZ] = {0};
    for (size_t i = 0; i < BATCH; i++)
        GC_set_bit(bitmap, i * PAGE_SLOTS);
    check_new_objects_in(
        GC_malloc_explicitly_typed(table_size, GC_make_descriptor(bitmap, PAGE_SLOTS * BATCH)));
    check_new_objects_in(GC_calloc_explicitly_typed(BATCH, table_size / BATCH,
                                                    GC_make_descriptor(bitmap, PAGE_SLOTS)));
}
