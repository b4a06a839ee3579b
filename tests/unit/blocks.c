/* Finding, taking and giving back blocks. */
#include "tests/unit/heap_support.h"

static size_t plain_first_fit(enum block_map map, struct block_request request)
{
    for (size_t first = 1; first + request.count <= heap_block_count(); first++) {
        size_t length = 0;
        while (length < request.count && bits_get(heap_map(map), first + length))
            length++;
        if (length == request.count && block_address(first) % request.alignment == 0)
            return first;
    }
    return 0;
}

static size_t take(struct block_request request)
{
    REQUIRE(blocks_find(MAP_FREE, request) != 0 || blocks_grow_for(request));
    size_t first = blocks_find(MAP_FREE, request);
    REQUIRE(first != 0);
    struct range stale = blocks_take(first, request.count);
    for (size_t block = first; block < first + request.count; block++) {
        char *byte = (char *)block_address(block);
        REQUIRE(!block_is_free(block) && (*byte == 0 || range_holds(stale, (uintptr_t)byte)));
        *byte = 1;
    }
    return first;
}

START_TEST(the_search_is_first_fit_and_stale_memory_is_reported)
{
    struct {
        size_t first, count;
    } taken[40] = {0};
    for (int round = 0; round < 3000; round++) {
        size_t index = random_below(COUNT_OF(taken));
        if (taken[index].count > 0)
            blocks_give(taken[index].first, taken[index].count);
        if (random_below(50) == 0)
            blocks_release(random_below(20) * BLOCK_BYTES);
        struct block_request request = {1 + random_below(24),
                                        (size_t)BLOCK_BYTES << (random_below(5) == 0 ? 3 : 0)};
        REQUIRE(blocks_find(MAP_DIRTY, request) == plain_first_fit(MAP_DIRTY, request));
        REQUIRE(blocks_find(MAP_FREE, request) == plain_first_fit(MAP_FREE, request));
        taken[index].first = take(request);
        taken[index].count = request.count;
    }
    for (size_t index = 0; index < COUNT_OF(taken); index++)
        blocks_give(taken[index].first, taken[index].count);
    ck_assert_uint_eq(footprint.span_bytes, 0);
}

START_TEST(memory_goes_back_from_the_top)
{
    size_t first = take((struct block_request){64, MIB});
    blocks_give(first, 64);
    ck_assert_uint_eq(footprint.dirty_bytes, 2 * MIB);
    ck_assert_uint_eq(blocks_release(MIB), MIB);
    ck_assert_int_eq(*(char *)block_address(first + 31), 1);
    ck_assert_int_eq(*(char *)block_address(first + 32), 0);
    ck_assert_uint_eq(blocks_release(SIZE_MAX), MIB);
    ck_assert_uint_eq(footprint.dirty_bytes, 0);
}

START_TEST(growth_stops_at_the_limit)
{
    ck_assert(!blocks_grow(blocks_capacity() / BLOCK_BYTES));
    footprint.limit = 16 * MIB;
    while (blocks_grow(1))
        REQUIRE(footprint_heap_size() <= footprint.limit);
    ck_assert_uint_eq(footprint_heap_size(), footprint.limit);
}

void add_blocks_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, check_heap);
    tcase_add_test(tests, the_search_is_first_fit_and_stale_memory_is_reported);
    tcase_add_test(tests, memory_goes_back_from_the_top);
    tcase_add_test(tests, growth_stops_at_the_limit);
}
