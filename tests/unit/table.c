/* The hash table, against an array. */
#include "tests/unit/unit.h"

#include "src/base/table.h"

enum { KEYS = 20000 };

struct item {
    struct table_entry entry;
    uint64_t value;
};

static struct table table = {.entry_size = sizeof(struct item)};
static uint64_t values[KEYS]; /* 0 when absent */
static const size_t spacings[] = {1, 16, 4096, (size_t)1 << 32};

static void add(size_t number, uintptr_t key)
{
    struct item *item = table_add(&table, key);
    item->value = values[number] = random_word();
    item->entry.tag = (uint32_t)item->value;
}

static void check_contents(size_t spacing)
{
    size_t count = 0;
    for (size_t number = 1; number < KEYS; number++) {
        const struct item *item = table_find(&table, number * spacing);
        REQUIRE((item != NULL ? item->value : 0) == values[number]);
        REQUIRE(item == NULL || item->entry.tag == (uint32_t)item->value);
        count += item != NULL;
    }
    ck_assert_uint_eq(table.count, count);
}

START_TEST(agrees_with_an_array)
{
    for (int round = 0; round < 3 * KEYS; round++) {
        size_t number = 1 + random_below(KEYS - 1);
        struct table_entry *entry = table_find(&table, number * spacings[_i]);
        REQUIRE((entry != NULL) == (values[number] != 0));
        values[number] = 0;
        if (entry != NULL)
            table_remove(&table, entry);
        else
            add(number, number * spacings[_i]);
    }
    check_contents(spacings[_i]);
    ck_assert_uint_lt(table.entries.count, KEYS);
}

START_TEST(entries_keep_their_order_until_compacted)
{
    for (size_t number = 1; number < KEYS; number++)
        add(number, number * 16);
    for (size_t number = 1; number < KEYS; number++) {
        struct table_entry *entry = table_find(&table, number * 16);
        REQUIRE(table_index(&table, entry) == number - 1);
        if (number % 100 != 0) {
            table_remove(&table, entry);
            REQUIRE(entry->key == 0 && entry->tag == (uint32_t)values[number]);
            values[number] = 0;
        }
    }
    table_compact(&table);
    ck_assert_uint_eq(table.entries.count, table.count);
    check_contents(16);
}

START_TEST(a_freed_table_is_empty_and_usable)
{
    add(1, 16);
    table_free(&table);
    ck_assert_ptr_null(table_find(&table, 16));
    add(1, 16);
    check_contents(16);
}

void add_table_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_collector, NULL);
    tcase_add_loop_test(tests, agrees_with_an_array, 0, COUNT_OF(spacings));
    tcase_add_test(tests, entries_keep_their_order_until_compacted);
    tcase_add_test(tests, a_freed_table_is_empty_and_usable);
}
