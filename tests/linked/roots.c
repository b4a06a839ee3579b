/* Where a pointer counts, and where it does not. */
#include "tests/support/cases.h"

#include <gc/gc_mark.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* clients write the variables */

static slot zeroed_data[BATCH];
static slot initialized_data[BATCH] = {(void *)"not in .bss"};

static slot *new_range(void)
{
    slot *range = unscanned_memory(BATCH * sizeof(slot));
    GC_add_roots((void *)range, (void *)(range + BATCH));
    return range;
}

TEST(stack)
{
    slot locals[BATCH];
    CHECK_SCANNED(locals);
}

/* Valgrind must not follow these words into the collector. */
TEST_WITH(uninitialized_words, UNLISTED)
{
    slot locals[BATCH];
    char unset[KIB];
    void *copy = memcpy(GC_MALLOC(sizeof unset), opaque_pointer(unset), sizeof unset);
    CHECK_SCANNED(locals);
    churn_through_cycles(2);
    opaque_pointer(copy);
}

/* LeakSanitizer must find these pointers. */
TEST_WITH(objects_hold_blocks_from_malloc, UNLISTED)
{
    slot *holder = GC_MALLOC_UNCOLLECTABLE(BATCH * sizeof(slot));
    for (size_t i = 0; i < BATCH; i++)
        holder[i] = unscanned_memory(64);
    collect();
}

static NOINLINE void check_from_below(struct watch *watch, int depth)
{
    char padding[KIB] = {0};
    if (depth > 0)
        check_from_below(watch, depth - 1);
    else
        CHECK_KEPT(watch);
    opaque_pointer(padding);
}

TEST(deep_stack)
{
    slot locals[BATCH];
    check_from_below(watch_slots(locals), 1000);
    opaque_pointer(locals);
}

TEST(static_data)
{
    CHECK_SCANNED(zeroed_data);
    CHECK_SCANNED(initialized_data);
    CHECK(GC_is_visible((void *)zeroed_data) == zeroed_data);
}

TEST(malloc_heap_is_not_scanned)
{
    CHECK_UNSCANNED(unscanned_memory(BATCH * sizeof(slot)));
}

TEST(interior_and_end_pointers)
{
    slot locals[BATCH];
    slot *places[] = {locals, zeroed_data, new_range(), GC_MALLOC(sizeof locals)};
    size_t offsets[] = {1, 7, 24, WATCHED_SIZE - 1, WATCHED_SIZE};
    for (size_t i = 0; i < LENGTH(places); i++)
        for (size_t j = 0; j < LENGTH(offsets); j++)
            CHECK_KEPT(watch_slots_at(places[i], offsets[j]));
    opaque_pointer(places);
}

static NOINLINE struct watch *point_past_ends(void)
{
    struct watch *watch = watch_new();
    for (size_t i = 0; i < 21; i++) {
        size_t size = (size_t)8 << i;
        zeroed_data[i] = (char *)watch_object(watch, GC_MALLOC_ATOMIC(size)) + size;
    }
    return watch;
}

TEST(end_pointers_at_powers_of_two)
{
    CHECK_KEPT(point_past_ends());
}

TEST(added_range_until_removed)
{
    slot *range = new_range(), *other = new_range();
    struct watch *watch = watch_slots(range), *other_watch = watch_slots(other);
    CHECK_KEPT(watch);
    GC_remove_roots((void *)range, (void *)(range + BATCH));
    CHECK_RECLAIMED(watch);
    CHECK_INTACT(other_watch);
}

TEST(odd_ranges)
{
    slot *range = unscanned_memory((BATCH + 2) * sizeof(slot));
    GC_add_roots((void *)range, (void *)range);
    GC_add_roots((char *)range + 1, (char *)range + 3);
    GC_add_roots((char *)range + 3, (char *)(range + 60) + 5);
    GC_add_roots((void *)(range + 40), (char *)(range + BATCH + 1) + 5);
    CHECK_SCANNED(range + 1);
}

TEST(cleared_ranges)
{
    struct watch *watch = watch_slots(new_range());
    GC_clear_roots();
    CHECK_RECLAIMED(watch);
    CHECK_SCANNED(new_range());
}

TEST(excluded_data)
{
    static slot data[3 * BATCH];
    GC_exclude_static_roots((void *)(data + BATCH), (void *)(data + BATCH + BATCH));
    CHECK_SCANNED(data);
    CHECK_UNSCANNED(data + BATCH);
    CHECK_SCANNED(data + BATCH + BATCH);
}

static void check_only_static_data_is_skipped(void)
{
    slot locals[BATCH];
    CHECK_UNSCANNED(zeroed_data);
    CHECK_SCANNED(locals);
    CHECK_SCANNED(new_range());
    CHECK_SCANNED(GC_MALLOC_UNCOLLECTABLE(sizeof locals));
}

TEST_WITH(no_dls_set_first, BEFORE_INIT)
{
    GC_set_no_dls(1);
    GC_INIT();
    check_only_static_data_is_skipped();
}

TEST(no_dls_written_later)
{
    GC_no_dls = 1;
    GC_clear_roots();
    CHECK(GC_get_no_dls());
    check_only_static_data_is_skipped();
}

static void check_without_interior_pointers(void)
{
    slot locals[BATCH];
    slot *holder = GC_MALLOC(sizeof locals);
    CHECK(!GC_get_all_interior_pointers());
    CHECK_THAT(GC_size(GC_MALLOC(16)), ==, 16);
    CHECK_THAT(GC_size(GC_MALLOC(32)), ==, 32);
    CHECK_SCANNED(holder);
    CHECK_KEPT(watch_slots_at(locals, 27));
    GC_register_displacement(1);
    GC_register_displacement(40);
    CHECK_KEPT(watch_slots_at(holder, 1));
    CHECK_KEPT(watch_slots_at(zeroed_data, 40));
    CHECK(GC_base((char *)holder + 27) == holder);
    opaque_pointer(locals);
}

TEST_WITH(interior_pointers_off, BEFORE_INIT)
{
    GC_set_all_interior_pointers(0);
    GC_INIT();
    check_without_interior_pointers();
}

TEST_WITH(interior_pointers_written_off, BEFORE_INIT)
{
    GC_all_interior_pointers = 0;
    GC_java_finalization = 0;
    GC_INIT();
    CHECK(!GC_get_java_finalization());
    check_without_interior_pointers();
}

TEST(plausible_bounds_cover_the_heap)
{
    for (size_t size = 16; size <= 256 * MIB; size *= 4) {
        uintptr_t object = (uintptr_t)GC_MALLOC_ATOMIC(size);
        CHECK_THAT(object, >=, (uintptr_t)GC_least_plausible_heap_addr);
        CHECK_THAT(object + size - 1, <=, (uintptr_t)GC_greatest_plausible_heap_addr);
    }
}
