/* Rounding sizes up, and finding a slot from any address in it. */
#include "tests/unit/heap_support.h"

static size_t slot_bytes(unsigned size_class)
{
    return size_classes.all[size_class].slot_bytes;
}

START_TEST(every_size_gets_the_smallest_class_that_fits)
{
    for (size_t bytes = 1; bytes <= LARGEST_SMALL; bytes++) {
        unsigned size_class = size_class_of(bytes);
        REQUIRE(size_class > LARGE_CLASS && size_class < CLASS_COUNT);
        REQUIRE(slot_bytes(size_class) >= bytes && slot_bytes(size_class - 1) < bytes);
        REQUIRE(slot_bytes(size_class) - bytes < max_size(GRANULE, bytes / 7));
    }
    ck_assert_uint_eq(size_class_of(0), size_class_of(1));
    ck_assert_uint_eq(size_class_of(LARGEST_SMALL), CLASS_COUNT - 1);
}

START_TEST(the_quick_table_adds_the_padding)
{
    size_classes_set_padding((size_t)_i);
    for (size_t bytes = 0; bytes <= LARGEST_QUICK; bytes++)
        REQUIRE(size_classes.of_request[bytes] == size_class_of(bytes + (size_t)_i));
}

START_TEST(a_padded_power_of_two_wastes_one_granule)
{
    for (size_t bytes = GRANULE; bytes <= 4096; bytes *= 2)
        ck_assert_uint_eq(slot_bytes(size_class_of(bytes + 1)), bytes + GRANULE);
}

START_TEST(aligned_classes_are_aligned)
{
    for (size_t alignment = GRANULE; alignment <= BLOCK_BYTES; alignment *= 2) {
        for (size_t bytes = 1; bytes <= LARGEST_SMALL; bytes += GRANULE) {
            unsigned size_class = size_class_aligned(bytes, alignment);
            REQUIRE(size_class < CLASS_COUNT && slot_bytes(size_class) >= bytes);
            REQUIRE(slot_bytes(size_class) % alignment == 0);
        }
    }
}

START_TEST(the_reciprocal_is_exact_at_every_offset)
{
    for (unsigned size_class = 1; size_class < CLASS_COUNT; size_class++) {
        size_t span = full_span(KIND_NORMAL, size_class), bytes = slot_bytes(size_class);
        size_t span_bytes = (size_t)heap.spans[span].blocks * BLOCK_BYTES;
        size_t used = span_slots(span) * bytes;
        ck_assert(used <= span_bytes && span_bytes - used <= span_bytes / 8);
        for (size_t offset = 0; offset < span_bytes; offset++) {
            struct object object;
            bool found = object_find(block_address(span) + offset, &object);
            REQUIRE(found == (offset < used));
            REQUIRE(!found ||
                    (object.start == block_address(span) + offset / bytes * bytes &&
                     object.state == span_states(span) + offset / bytes && object.bytes == bytes));
        }
    }
}

void add_size_classes_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, check_heap);
    tcase_add_test(tests, every_size_gets_the_smallest_class_that_fits);
    tcase_add_loop_test(tests, the_quick_table_adds_the_padding, 0, 2);
    tcase_add_test(tests, a_padded_power_of_two_wastes_one_granule);
    tcase_add_test(tests, aligned_classes_are_aligned);
    tcase_add_test(tests, the_reciprocal_is_exact_at_every_offset);
}
