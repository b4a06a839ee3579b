/* The lines of /proc/PID/maps, and the pages that have been written. */
#include "tests/unit/unit.h"

#include "os/linux/mappings.h"
#include "os/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

static const char file_line[] =
    "7f3a1c000000-7f3a1c021000 r-xs 0001a000 103:0a 1835  /opt/my app/lib.so (deleted)";

START_TEST(a_line_of_a_file)
{
    struct mapping mapping;
    ck_assert(mapping_parse(file_line, &mapping));
    ck_assert(mapping.range.start == 0x7f3a1c000000 && mapping.range.end == 0x7f3a1c021000);
    ck_assert(mapping.readable && !mapping.writable && mapping.executable && mapping.shared);
    ck_assert(mapping.file_offset == 0x1a000 && mapping.inode == 1835);
    ck_assert_str_eq(mapping.name, "/opt/my app/lib.so (deleted)");
}

START_TEST(an_anonymous_line)
{
    struct mapping mapping;
    ck_assert(mapping_parse("ffffffffff600000-ffffffffff601000 -w-p 00000000 00:00 0 ", &mapping));
    ck_assert(!mapping.readable && mapping.writable && !mapping.executable && !mapping.shared);
    ck_assert(range_size(mapping.range) == 0x1000 && mapping.inode == 0);
    ck_assert_str_eq(mapping.name, "");
}

START_TEST(broken_lines_are_refused)
{
    struct mapping mapping;
    for (size_t length = 0; length <= (size_t)(strstr(file_line, "1835") - file_line); length++) {
        char *start = strndup(file_line, length);
        ck_assert_msg(!mapping_parse(start, &mapping), "%s", start);
        free(start);
    }
    ck_assert(!mapping_parse("2000-1000 rw-p 00000000 00:00 0", &mapping));
    ck_assert(!mapping_parse("1000-10000000000000000 rw-p 00000000 00:00 0", &mapping));
    ck_assert(!mapping_parse("Rss: 4 kB", &mapping));
}

/* It lies between two pages that cannot be read. */
static struct range map_fenced(size_t pages)
{
    const size_t page = os_page_size();
    char *all = mmap(NULL, (pages + 2) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(all != MAP_FAILED && mprotect(all + page, pages * page, PROT_READ | PROT_WRITE) == 0);
    madvise(all, (pages + 2) * page, MADV_NOHUGEPAGE);
    return range_at((uintptr_t)all + page, pages * page);
}

START_TEST(the_mapping_at_an_address)
{
    struct range own = map_fenced(3), found;
    ck_assert(os_memory_mapping_at(own.end - 1, &found));
    ck_assert(found.start == own.start && found.end == own.end);
    ck_assert(!os_memory_mapping_at(own.end, &found));
}

static void add_marks(struct range range, void *totals)
{
    for (uintptr_t page = range.start; page < range.end; page += os_page_size())
        ((size_t *)totals)[*(const uint8_t *)page]++;
}

START_TEST(only_written_pages_are_visited)
{
    struct range own = map_fenced(700);
    size_t written = 0, visited[2] = {0};
    for (uintptr_t page = own.start; page < own.end; page += os_page_size()) {
        if (random_below(2) == 0) {
            *(uint8_t *)page = 1;
            written++;
        }
    }
    os_memory_each_written(own, add_marks, visited);
    ck_assert_uint_eq(visited[1], written);
    ck_assert(visited[0] == 0 || pagemap_open() < 0);
}

void add_mappings_tests(TCase *tests)
{
    tcase_add_test(tests, a_line_of_a_file);
    tcase_add_test(tests, an_anonymous_line);
    tcase_add_test(tests, broken_lines_are_refused);
    tcase_add_test(tests, the_mapping_at_an_address);
    tcase_add_test(tests, only_written_pages_are_visited);
}
