/* Every set of filters that this processor can run, against a plain loop. The pieces lie in one
 * page between two that cannot be read. */
#include "tests/unit/unit.h"

#include "os/filter.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PIECES = 6, MOST_WORDS = 70, MOST_FOUND = MOST_PIECES * MOST_WORDS * WORD_BYTES };

#define UNTAGGED ((UINT64_C(1) << 47) - 1)

static struct range page;

static void map_page(void)
{
    size_t bytes = (size_t)sysconf(_SC_PAGESIZE);
    char *all = mmap(NULL, 3 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(all != MAP_FAILED && mprotect(all + bytes, bytes, PROT_READ | PROT_WRITE) == 0);
    page = range_at((uintptr_t)all + bytes, bytes);
}

/* Some heaps straddle a change in bytes 4 or 5 of the address. */
static struct os_sieve random_sieve(bool tagged)
{
    size_t extent = (size_t)1 << (16 + random_below(27));
    uintptr_t base = (8 + random_below(100)) << 40 | random_below(256) << 32;
    base -= random_below(2) * (extent / 2 + (random_below(2) == 0 ? base % (MIB * MIB) : 0));
    return (struct os_sieve){base, extent, tagged ? UNTAGGED : UINT64_MAX};
}

static uint64_t telling_word(const struct os_sieve *sieve)
{
    const uint64_t offsets[] = {
        UINT64_MAX,    0,           sieve->extent - 1, sieve->extent, random_below(sieve->extent),
        random_word(), -sieve->base};
    uint64_t tag = random_below(4) == 0 ? random_word() & ~UNTAGGED : 0;
    return (sieve->base + offsets[random_below(COUNT_OF(offsets))]) | tag;
}

static uint64_t random_piece(const struct os_sieve *sieve, size_t step)
{
    size_t words = 1 + random_below(MOST_WORDS), bytes = words * WORD_BYTES;
    uintptr_t last = page.end - bytes;
    const uintptr_t places[] = {page.start, last,
                                align_down(page.start + random_below(last - page.start), 8)};
    uintptr_t start = places[random_below(COUNT_OF(places))];
    for (size_t i = 0; i < words; i++) {
        uint64_t word = telling_word(sieve);
        size_t offset = random_below(bytes) / step * step;
        memcpy((void *)(start + offset), &word, min_size(sizeof word, bytes - offset));
    }
    return start | (uint64_t)words << PIECE_LENGTH_SHIFT;
}

static size_t plain_filter(uint64_t piece, const struct os_sieve *sieve, bool aligned,
                           uint64_t *found)
{
    size_t count = 0, bytes = piece_words(piece) * WORD_BYTES;
    for (size_t offset = 0; offset + 6 <= bytes; offset++) {
        uint64_t word = 0;
        memcpy(&word, (const char *)piece_address(piece) + offset, bytes - offset < 8 ? 6 : 8);
        if ((offset % WORD_BYTES == 0) == aligned &&
            ((word - sieve->base) & sieve->address_mask) < sieve->extent)
            found[count++] = word - sieve->base;
    }
    return count;
}

static int compare_words(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* Returns how many words passed. */
static size_t compare_once(os_filter *filter, bool aligned)
{
    static uint64_t expected[MOST_FOUND], found[MOST_FOUND + OS_FILTER_SLACK + 1];
    struct os_sieve sieve = random_sieve(!aligned || random_below(2));
    uint64_t pieces[MOST_PIECES];
    size_t count = random_below(MOST_PIECES + 1), passing = 0;
    for (size_t i = 0; i < count; i++)
        pieces[i] = random_piece(&sieve, aligned ? WORD_BYTES : 1);
    for (size_t i = 0; i < count; i++)
        passing += plain_filter(pieces[i], &sieve, aligned, expected + passing);

    const uint64_t guard = found[passing + OS_FILTER_SLACK] = random_word();
    REQUIRE(filter(pieces, count, &sieve, found) == passing);
    REQUIRE(found[passing + OS_FILTER_SLACK] == guard);
    qsort(expected, passing, sizeof *expected, compare_words);
    qsort(found, passing, sizeof *found, compare_words);
    REQUIRE(memcmp(found, expected, passing * sizeof *found) == 0);
    return passing;
}

static void compare(os_filter *filter, bool aligned)
{
    size_t passed = 0;
    for (int round = 0; round < 4000; round++)
        passed += compare_once(filter, aligned);
    ck_assert_uint_gt(passed, 4000);
}

START_TEST(aligned_words)
{
    compare(os_filters((size_t)_i)->aligned, true);
}

START_TEST(unaligned_words)
{
    compare(os_filters((size_t)_i)->unaligned, false);
}

void add_filters_tests(TCase *tests)
{
    int sets = 0;
    while (os_filters((size_t)sets) != NULL)
        sets++;
    tcase_add_checked_fixture(tests, map_page, NULL);
    tcase_add_loop_test(tests, aligned_words, 0, sets);
    tcase_add_loop_test(tests, unaligned_words, 0, sets);
}
