/* Settings from the environment. The list of runs sets each, and passes what it should mean. */
#include "tests/support/cases.h"

TEST_WITH(initial_heap_mib, UNLISTED)
{
    CHECK(GC_MALLOC(16));
    CHECK_THAT(GC_get_heap_size(), >=, case_argument(0) * MIB);
    CHECK_THAT(GC_get_heap_size(), <, case_argument(0) * MIB * 5 / 4);
}

TEST_WITH(maximum_heap_mib, UNLISTED)
{
    static slot blocks[33];
    size_t count = 0;
    GC_set_warn_proc(GC_ignore_warn_proc);
    while ((blocks[count] = GC_MALLOC_ATOMIC(case_argument(0) * MIB / 32)))
        CHECK_THAT(++count, <=, 32);
    CHECK_THAT(count, >=, 24);
}

TEST_WITH(free_space_divisor, UNLISTED)
{
    CHECK_THAT(GC_get_free_space_divisor(), ==, case_argument(0));
}

TEST_WITH(markers, UNLISTED)
{
    GC_start_mark_threads();
    CHECK_THAT(GC_get_parallel(), <, case_argument(0));
}

TEST_WITH(never_collect, UNLISTED)
{
    GC_word before = GC_get_gc_no();
    churn(48 * MIB);
    GC_gcollect();
    CHECK_THAT(GC_get_gc_no(), ==, before);
    CHECK_THAT(GC_get_heap_size(), >=, 48 * MIB);
}

TEST_WITH(collect_every_kib, UNLISTED)
{
    GC_word before = GC_get_gc_no();
    churn(40 * case_argument(0) * KIB);
    CHECK_THAT(GC_get_gc_no() - before, >=, 20);
}

TEST_WITH(incremental_is_off, UNLISTED)
{
    GC_enable_incremental();
    CHECK(!GC_is_incremental_mode());
}

TEST(defaults)
{
    static slot slots[BATCH];
    CHECK(GC_get_all_interior_pointers() && GC_get_java_finalization());
    CHECK(!GC_get_finalize_on_demand() && !GC_get_no_dls() && !GC_get_find_leak());
    CHECK(!GC_is_disabled() && !GC_get_dont_expand());
    CHECK_THAT(GC_get_free_space_divisor(), ==, 3);
    CHECK_THAT(GC_get_version() >> 8, ==, 0x802);
    CHECK(GC_MALLOC_ATOMIC(16 * MIB));
    churn_through_cycles(2);
    CHECK_SCANNED(slots);
}

#define CHECK_STORED(name, value) (GC_set_##name(value), CHECK(GC_get_##name() == (value)))

TEST(setters_and_getters_agree)
{
    CHECK_STORED(free_space_divisor, 12);
    CHECK_STORED(full_freq, 7);
    CHECK_STORED(max_retries, 2);
    CHECK_STORED(time_limit, 20);
    CHECK_STORED(dont_expand, 1);
    CHECK_STORED(finalize_on_demand, 1);
    CHECK_STORED(java_finalization, 0);
    CHECK_STORED(dont_precollect, 1);
    CHECK_STORED(force_unmap_on_gcollect, 1);
    CHECK_STORED(non_gc_bytes, 1000);
    CHECK_STORED(min_bytes_allocd, 4096);
    CHECK_STORED(rate, 5);
    CHECK_STORED(max_prior_attempts, 3);
    CHECK_STORED(allocd_bytes_per_finalizer, 500);
    CHECK_STORED(disable_automatic_collection, 1);
    CHECK_STORED(warn_proc, GC_ignore_warn_proc);
}
