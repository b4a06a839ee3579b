/* Reading the kernel's text files. */
#include "tests/unit/scratch.h"

#include "os/linux/text_file.h"

#include <stdio.h>

enum { LINES = 300, ALWAYS_WHOLE = 1000, LONGEST = 9000 };

static size_t lengths[LINES];

static char letter_of(size_t line)
{
    return (char)('a' + line % 26);
}

static bool check_line(const char *line, void *context)
{
    size_t number = (*(size_t *)context)++, length = strlen(line);
    REQUIRE(number < LINES && strspn(line, (char[]){letter_of(number), '\0'}) == length);
    REQUIRE(length == lengths[number] || (length >= ALWAYS_WHOLE && length < lengths[number]));
    return true;
}

/* Run 0 leaves out the last newline. */
START_TEST(each_line_comes_once_whatever_its_length)
{
    static char text[LINES * (LONGEST + 1) + 1];
    char *end = text;
    for (size_t line = 0; line < LINES; line++) {
        const size_t choices[] = {0, random_below(100), 2046 + random_below(5),
                                  random_below(LONGEST)};
        lengths[line] = line == LINES - 1 ? 5 : choices[random_below(COUNT_OF(choices))];
        end = (char *)memset(end, letter_of(line), lengths[line]) + lengths[line];
        *end++ = line < LINES - 1 || _i > 0 ? '\n' : '\0';
    }
    scratch_write("file", text);
    size_t seen = 0;
    ck_assert(text_file_each_line("file", check_line, &seen));
    ck_assert_uint_eq(seen, LINES);
}

START_TEST(finding_a_line)
{
    char rest[8];
    scratch_write("status", "Name:\tSigBlk:\nSigBlk:\t00ff\nSigBlk:\t1\nLong:123456789\n");
    scratch_write("empty", "");
    ck_assert(text_file_find("status", "SigBlk:", rest, sizeof rest));
    ck_assert_str_eq(rest, "\t00ff");
    ck_assert(text_file_find("status", "Long:", rest, sizeof rest));
    ck_assert_str_eq(rest, "1234567");
    ck_assert(!text_file_find("status", "Absent", rest, sizeof rest));
    ck_assert(!text_file_find("empty", "", rest, sizeof rest));
    ck_assert(!text_file_find("missing", "", rest, sizeof rest));
    ck_assert(!text_file_each_line(".", check_line, NULL));
}

START_TEST(numbers)
{
    uint64_t number;
    const char *text = " \t12ff-ffffffffffffffff 18446744073709551616";
    ck_assert(text_take_number(&text, 10, &number) && number == 12);
    ck_assert(!text_take_number(&text, 10, &number));
    ck_assert(text_take_number(&text, 16, &number) && number == 0xff);
    ck_assert(!text_take_number(&text, 16, &number) && *text++ == '-');
    ck_assert(text_take_number(&text, 16, &number) && number == UINT64_MAX);
    ck_assert(!text_take_number(&text, 10, &number));
}

static void count_entry(uint32_t number, void *counts)
{
    REQUIRE(number < LINES);
    ((int *)counts)[number]++;
}

START_TEST(numbered_entries_of_a_directory)
{
    int counts[LINES] = {0};
    scratch_write("tasks/self", "");
    for (int number = 0; number < LINES; number++) {
        char path[32];
        snprintf(path, sizeof path, "tasks/%d", number);
        scratch_write(path, "");
    }
    ck_assert(directory_each_number("tasks", count_entry, counts));
    ck_assert(!directory_each_number("missing", count_entry, counts));
    for (int number = 0; number < LINES; number++)
        REQUIRE(counts[number] == 1);
}

void add_text_file_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, scratch_enter, scratch_leave);
    tcase_add_loop_test(tests, each_line_comes_once_whatever_its_length, 0, 2);
    tcase_add_test(tests, finding_a_line);
    tcase_add_test(tests, numbers);
    tcase_add_test(tests, numbered_entries_of_a_directory);
}
