/* Arrays of bits, against an array of bool. */
#include "tests/unit/unit.h"

#include "src/base/bits.h"

enum { LENGTH = 320, STRIDE = 3 };

static uint64_t words[LENGTH / 64 * STRIDE];
static const struct bits bits = {words + 1, STRIDE};
static bool plain[LENGTH];

static void check_searches(size_t from, size_t end, bool value)
{
    size_t first = from, last = end;
    while (first < end && plain[first] != value)
        first++;
    while (last > 0 && plain[last - 1] != value)
        last--;
    REQUIRE(bits_find(bits, from, end, value) == first);
    REQUIRE(bits_find_back(bits, end, value) == last);
}

static void check_fill(size_t from, size_t end, bool value)
{
    size_t changed = 0;
    for (size_t i = from; i < end; i++) {
        changed += plain[i] != value;
        plain[i] = value;
    }
    REQUIRE(bits_fill(bits, from, end, value) == changed);
}

START_TEST(agree_with_a_plain_array)
{
    for (int round = 0; round < 20000; round++) {
        size_t end = random_below(LENGTH + 1), from = random_below(end + 1);
        size_t single = random_below(LENGTH);
        check_searches(from, end, random_below(2));
        check_fill(from, end, random_below(2));
        plain[single] = random_below(2);
        (plain[single] ? bits_set : bits_clear)(bits, single);
        for (size_t i = 0; i < LENGTH; i++)
            REQUIRE(bits_get(bits, i) == plain[i]);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ck_assert(i % STRIDE == 1 || words[i] == 0);
}

START_TEST(masks_stop_at_the_end_of_the_word)
{
    ck_assert_uint_eq(low_bits(1), 1);
    ck_assert_uint_eq(low_bits(64), UINT64_MAX);
    ck_assert_uint_eq(bits_mask(68, 72), 0xf0);
    ck_assert_uint_eq(bits_mask(126, 1000), UINT64_C(3) << 62);
    ck_assert_uint_eq(bits_lowest(0x1b0, 4), 0xb0);
    ck_assert_uint_eq(bits_lowest(UINT64_C(3) << 62, 100), UINT64_C(3) << 62);
}

void add_bits_tests(TCase *tests)
{
    tcase_add_test(tests, agree_with_a_plain_array);
    tcase_add_test(tests, masks_stop_at_the_end_of_the_word);
}
