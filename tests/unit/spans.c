/* The life of a span and of its slots. */
#include "tests/unit/heap_support.h"

static const size_t sizes[] = {16, 48, 272, 5000};

static void free_slots(size_t span, size_t first, size_t count)
{
    span_free_slots(span, first, count);
    span_refile(span);
}

/* Slot 0 stays in use, so that the span does. */
START_TEST(a_claim_takes_the_lowest_free_slots)
{
    size_t span = full_span(KIND_NORMAL, size_class_of(sizes[_i])), slots = span_slots(span);
    bool is_free[MOST_SLOTS] = {false};
    for (int round = 0; round < 300; round++) {
        for (size_t frees = random_below(slots); frees > 0; frees--) {
            size_t slot = 1 + random_below(slots - 1);
            if (!is_free[slot])
                free_slots(span, slot, 1);
            is_free[slot] = true;
        }
        size_t wanted = 1 + random_below(slots), claimed = claim(span, wanted), left = claimed;
        REQUIRE(claimed <= wanted && (claimed > 0 || memchr(is_free, true, slots) == NULL));
        for (size_t slot = 0; slot < slots && left > 0; slot++) {
            left -= is_free[slot];
            is_free[slot] = false;
        }
        REQUIRE(left == 0);
        check_heap();
        for (size_t slot = 0; slot < slots; slot++)
            REQUIRE(span_states(span)[slot] == (is_free[slot] ? STATE_FREE : STATE_YOUNG));
    }
}

START_TEST(a_span_is_offered_only_with_room_worth_having)
{
    unsigned size_class = size_class_of(32);
    size_t span = full_span(KIND_NORMAL, size_class), half = span_slots(span) / 2;
    free_slots(span, 0, 1);
    ck_assert_uint_eq(span_with_room(KIND_NORMAL, size_class), 0);
    free_slots(span, half, half);
    ck_assert_uint_eq(span_with_room(KIND_NORMAL, size_class), span);
    ck_assert_uint_eq(span_with_room(KIND_POINTER_FREE, size_class), 0);
    free_slots(span, 1, half - 1);
    ck_assert(block_is_free(span) && span_with_room(KIND_NORMAL, size_class) == 0);
}

START_TEST(no_span_is_destroyed_during_a_trace)
{
    size_t span = full_span(KIND_NORMAL, size_class_of(32));
    heap.tracing = true;
    free_slots(span, 0, span_slots(span));
    ck_assert(!block_is_free(span));
    heap.tracing = false;
    span_refile(span);
    ck_assert(block_is_free(span));
}

START_TEST(a_large_object_changes_size_until_it_meets_another)
{
    struct range stale;
    struct object object;
    uintptr_t start = supply_large(KIND_NORMAL, 8 * BLOCK_BYTES, 0, &stale);
    ck_assert(supply_resize_large(block_of(start), 10 * BLOCK_BYTES, &stale));
    ck_assert(object_find(start + 10 * BLOCK_BYTES - 1, &object) && object.start == start);

    ck_assert_uint_eq(supply_large(KIND_NORMAL, MIB, 0, &stale), start + 10 * BLOCK_BYTES);
    ck_assert(!supply_resize_large(block_of(start), 11 * BLOCK_BYTES, &stale));
    ck_assert(supply_resize_large(block_of(start), 6 * BLOCK_BYTES, &stale));
    ck_assert(!object_find(start + 6 * BLOCK_BYTES, &object));
    ck_assert(supply_resize_large(block_of(start), 7 * BLOCK_BYTES, &stale));
    ck_assert(range_covers(stale, range_at(start + 6 * BLOCK_BYTES, BLOCK_BYTES)));
}

START_TEST(the_check_sees_damage)
{
    size_t span = full_span(KIND_NORMAL, size_class_of(32));
    span_states(span)[5] = STATE_FREE;
    ck_assert_ptr_nonnull(heap_check());
    span_states(span)[5] = STATE_YOUNG;
}

void add_spans_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, check_heap);
    tcase_add_loop_test(tests, a_claim_takes_the_lowest_free_slots, 0, COUNT_OF(sizes));
    tcase_add_test(tests, a_span_is_offered_only_with_room_worth_having);
    tcase_add_test(tests, no_span_is_destroyed_during_a_trace);
    tcase_add_test(tests, a_large_object_changes_size_until_it_meets_another);
    tcase_add_test(tests, the_check_sees_damage);
}
