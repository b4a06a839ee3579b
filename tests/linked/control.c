/* Starting collections, holding them off, and running them in steps. */
#include "tests/support/cases.h"

static NOINLINE struct watch *drop_batch(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < BATCH; i++)
        watch_allocate(watch);
    return watch;
}

TEST(memory_stays_bounded)
{
    for (size_t size = 40; size < 8 * MIB; size *= 9)
        for (size_t done = 0; done < 128 * MIB; done += size)
            CHECK(opaque_pointer(GC_MALLOC_ATOMIC(size)));
    CHECK_THAT(GC_get_heap_size(), <, 96 * MIB);
}

TEST(disabling_nests)
{
    GC_disable();
    GC_disable();
    GC_word before = GC_get_gc_no();
    struct watch *watch = drop_batch();
    GC_enable();
    CHECK(GC_is_disabled());
    churn(32 * MIB);
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no(), ==, before);
    CHECK_INTACT(watch);
    GC_enable();
    CHECK(!GC_is_disabled());
    CHECK_RECLAIMED(watch);
}

TEST(only_explicit_collections)
{
    GC_set_disable_automatic_collection(1);
    GC_word before = GC_get_gc_no();
    struct watch *watch = drop_batch();
    churn(32 * MIB);
    CHECK_THAT(GC_get_gc_no(), ==, before);
    CHECK_RECLAIMED(watch);
}

/* Nix asks for a large heap at the start, so as not to collect. */
TEST(expanded_heap_puts_collection_off)
{
    CHECK(GC_expand_hp(128 * MIB));
    CHECK_THAT(GC_get_heap_size(), >=, 128 * MIB);
    GC_word before = GC_get_gc_no();
    churn(24 * MIB);
    CHECK_THAT(GC_get_gc_no(), <=, before + 1);
    GC_set_max_heap_size(256 * MIB);
    CHECK(!GC_expand_hp(512 * MIB));
}

static int GC_CALLBACK give_up(void)
{
    return 1;
}

static int GC_CALLBACK carry_on(void)
{
    return 0;
}

TEST(abandoned_collection_loses_nothing)
{
    static slot slots[BATCH];
    struct watch *live = watch_slots(slots), *dead = drop_batch();
    CHECK(GC_try_to_collect(give_up) == 0);
    churn(MIB);
    scrub_stack();
    CHECK(GC_try_to_collect(carry_on) == 1);
    CHECK_THAT(watch_survivors(dead), <=, BATCH - MOST);
    CHECK_KEPT(live);
}

TEST(explicit_collection_is_full_and_synchronous)
{
    static slot slots[BATCH];
    GC_enable_incremental();
    struct watch *watch = watch_slots(slots);
    churn_through_cycles(3);
    GC_start_incremental_collection();
    clear_slots(slots);
    collect();
    CHECK_THAT(watch_survivors(watch), <=, BATCH - MOST);
}

static void enable_steps(void)
{
    GC_enable_incremental();
    if (!GC_is_incremental_mode())
        skip("no write tracking");
    GC_set_time_limit(1);
}

TEST(steps_finish_a_cycle)
{
    enable_steps();
    size_t count = 500000;
    void **table = GC_MALLOC(count * sizeof *table);
    for (size_t i = 0; i < count; i++)
        table[i] = GC_MALLOC(32);
    slot *slots = GC_MALLOC(BATCH * sizeof(slot));
    collect();
    struct watch *dead = drop_batch();
    GC_word before = GC_get_gc_no();
    scrub_stack();
    GC_start_incremental_collection();
    struct watch *stored_meanwhile = watch_slots(slots);
    while (GC_collect_a_little())
        GC_SAFEPOINT();
    CHECK_THAT(GC_get_gc_no(), >, before);
    CHECK_THAT(watch_survivors(dead), <=, BATCH - MOST);
    CHECK_INTACT(stored_meanwhile);
    opaque_pointer(table);
    opaque_pointer(slots);
}

/* Guile calls this whenever it starts a thread. */
TEST(a_little_does_nothing_when_nothing_is_due)
{
    collect();
    GC_word before = GC_get_gc_no();
    for (int i = 0; i < 1000; i++)
        GC_collect_a_little();
    CHECK_THAT(GC_get_gc_no(), <=, before + 1);
}

TEST(write_barrier_calls_store)
{
    GC_enable_incremental();
    void **holder = GC_NEW(void *);
    struct watch *watch = watch_new();
    collect();
    GC_PTR_STORE_AND_DIRTY(holder, watch_allocate(watch));
    GC_END_STUBBORN_CHANGE(holder);
    scrub_stack();
    churn_through_cycles(2);
    CHECK_INTACT(watch);
    CHECK(is_filled(*holder, 1, WATCHED_SIZE));
}

TEST_WITH(reluctant_heap_grows_only_when_it_must, BEFORE_INIT)
{
    static slot kept[BATCH];
    GC_set_dont_expand(1);
    GC_INIT();
    for (size_t i = 0; i < BATCH; i++)
        CHECK((kept[i] = GC_MALLOC(320 * KIB)));
    churn(64 * MIB);
    CHECK_THAT(GC_get_heap_size(), <, 44 * MIB);
}

static void check_freed_memory_is_reused(void)
{
    for (int i = 0; i < 1000; i++) {
        GC_FREE(GC_MALLOC_ATOMIC(MIB));
        CHECK_THAT(GC_get_heap_size(), <, 64 * MIB);
    }
}

TEST(freeing_works_when_disabled_in_a_cycle)
{
    GC_enable_incremental();
    GC_start_incremental_collection();
    GC_disable();
    check_freed_memory_is_reused();
}

TEST(freeing_works_when_a_manual_cycle_is_left)
{
    GC_enable_incremental();
    GC_set_disable_automatic_collection(1);
    GC_start_incremental_collection();
    check_freed_memory_is_reused();
}

TEST(stop_function_can_be_restored)
{
    GC_stop_func usual = GC_get_stop_func();
    CHECK(usual && !usual());
    GC_set_stop_func(give_up);
    GC_word before = GC_get_gc_no();
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no(), ==, before);
    GC_set_stop_func(usual);
    collect();
}
