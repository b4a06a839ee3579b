/* The collector's own malloc, and its vectors. */
#include "tests/unit/unit.h"

#include "src/base/store.h"
#include "src/base/zone.h"

static bool is_filled(const uint8_t *memory, size_t bytes, uint8_t value)
{
    return memory[0] == value && memcmp(memory, memory + 1, bytes - 1) == 0;
}

START_TEST(pieces_are_zeroed_aligned_and_apart)
{
    struct {
        uint8_t *memory;
        size_t bytes;
    } pieces[64] = {0};
    for (int round = 0; round < 2000; round++) {
        uint8_t index = (uint8_t)random_below(COUNT_OF(pieces)), mark = index + 1;
        REQUIRE(pieces[index].memory == NULL ||
                is_filled(pieces[index].memory, pieces[index].bytes, mark));
        store_free(pieces[index].memory, pieces[index].bytes);

        size_t bytes = pieces[index].bytes = 1 + random_below((size_t)1 << random_below(21));
        uint8_t *memory = pieces[index].memory = store_allocate(bytes);
        REQUIRE(range_covers(zones_space(), range_at((uintptr_t)memory, bytes)));
        REQUIRE((uintptr_t)memory % CACHE_LINE == 0 && is_filled(memory, bytes, 0));
        memset(memory, mark, bytes);
    }
}

START_TEST(a_freed_piece_is_used_again)
{
    void *piece = store_allocate(1000);
    store_free(piece, 1000);
    ck_assert_ptr_eq(store_allocate(1000), piece);
}

START_TEST(too_much_is_refused)
{
    ck_assert_ptr_null(store_allocate(SIZE_MAX));
    ck_assert_ptr_null(store_allocate(range_size(zones_space())));
    ck_assert_ptr_nonnull(store_allocate(1));
}

START_TEST(a_vector_keeps_its_items)
{
    struct vector vector = {0};
    for (size_t i = 0; i < 100000; i++)
        *(size_t *)vector_append(&vector, sizeof i) = i;
    ck_assert(!vector_reserve(&vector, sizeof(size_t), range_size(zones_space())));
    ck_assert_uint_eq(vector.count, 100000);
    for (size_t i = 0; i < vector.count; i++)
        REQUIRE(((const size_t *)vector.items)[i] == i);
    vector_free(&vector);
    ck_assert(vector.items == NULL && vector.count == 0);
}

void add_store_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, NULL);
    tcase_add_test(tests, pieces_are_zeroed_aligned_and_apart);
    tcase_add_test(tests, a_freed_piece_is_used_again);
    tcase_add_test(tests, too_much_is_refused);
    tcase_add_test(tests, a_vector_keeps_its_items);
}
