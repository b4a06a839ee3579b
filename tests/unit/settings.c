/* Settings, as people type them. */
#include "tests/unit/unit.h"

#include "src/base/settings.h"

#include <unistd.h>

static struct settings parsed;

static bool parse(const char *name, const char *text)
{
    const struct setting *setting = setting_table;
    while (setting->name != NULL && strcmp(setting->name, name) != 0)
        setting++;
    ck_assert_ptr_nonnull(setting->name);
    return setting_parse(setting, text, &parsed);
}

static const struct {
    const char *text;
    size_t bytes;
} sizes[] = {
    {"0", 0},
    {"4096", 4096},
    {"100 bytes", 100},
    {"010k", 10 * KIB},
    {"64M", 64 * MIB},
    {"64m", 64 * MIB},
    {"64MB", 64 * MIB},
    {"64MiB", 64 * MIB},
    {" 64 mb\r\n", 64 * MIB},
    {"1.5G", 1536 * MIB},
    {".5g", 512 * MIB},
    {"2.M", 2 * MIB},
    {"1T", MIB *MIB},
    {"18446744073709551615", SIZE_MAX},
};

START_TEST(size)
{
    parsed.maximum_heap_size = 1;
    ck_assert(parse("GC_MAXIMUM_HEAP_SIZE", sizes[_i].text));
    ck_assert_uint_eq(parsed.maximum_heap_size, sizes[_i].bytes);
}

static const struct {
    const char *name, *text;
} mistakes[] = {
    {"GC_MAXIMUM_HEAP_SIZE", "lots"},
    {"GC_MAXIMUM_HEAP_SIZE", "-1"},
    {"GC_MAXIMUM_HEAP_SIZE", "M"},
    {"GC_MAXIMUM_HEAP_SIZE", "."},
    {"GC_MAXIMUM_HEAP_SIZE", "1.5"},
    {"GC_MAXIMUM_HEAP_SIZE", "1,5G"},
    {"GC_MAXIMUM_HEAP_SIZE", "1M1"},
    {"GC_MAXIMUM_HEAP_SIZE", "1e9"},
    {"GC_MAXIMUM_HEAP_SIZE", "64Mbit"},
    {"GC_MAXIMUM_HEAP_SIZE", "18446744073709551616"},
    {"GC_MAXIMUM_HEAP_SIZE", "16777216T"},
    {"GC_MARKERS", "0"},
    {"GC_MARKERS", "-2"},
    {"GC_MARKERS", "2.5"},
    {"GC_MARKERS", "4k"},
    {"GC_MARKERS", "4294967297"},
    {"GC_DONT_GC", "maybe"},
    {"GC_DONT_GC", "yes please"},
    {"GC_SUSPEND", "coop"},
    {"GC_SUSPEND", "hybrids"},
    {"GC_SUSPEND", "1"},
    {"GC_SUSPEND", "cooperative, hybrid"},
};

START_TEST(a_mistake_changes_nothing)
{
    struct settings before;
    memset(&parsed, 1, sizeof parsed);
    memcpy(&before, &parsed, sizeof before);
    ck_assert(!parse(mistakes[_i].name, mistakes[_i].text));
    ck_assert_mem_eq(&parsed, &before, sizeof before);
}

START_TEST(switches)
{
    const char *const on[] = {"1", "2", "", "yes", "Y", "ON", " true "};
    const char *const off[] = {"0", "no", "N", "Off", "FALSE\n", " 0", "off"};
    for (size_t i = 0; i < COUNT_OF(on); i++) {
        ck_assert_msg(parse("GC_DONT_GC", on[i]) && parsed.dont_gc, "%s", on[i]);
        ck_assert_msg(parse("GC_DONT_GC", off[i]) && !parsed.dont_gc, "%s", off[i]);
    }
}

START_TEST(counts_and_choices)
{
    ck_assert(parse("GC_MARKERS", " 12 ") && parsed.markers == 12);
    ck_assert(parse("GC_SUSPEND", "Hybrid") && parsed.suspension == SUSPEND_HYBRID);
    ck_assert(parse("GC_SUSPEND", "cooperative ") && parsed.suspension == SUSPEND_COOPERATIVE);
    ck_assert(parse("GC_SCHEDULE", "CONCURRENT") && parsed.schedule == SCHEDULE_CONCURRENT);
    ck_assert(parse("GC_MODE", "IGNORE_FREE") && parsed.malloc_mode == MODE_IGNORE_FREE);
    ck_assert(parse("GC_MODE", "leaks") && parsed.malloc_mode == MODE_LEAKS);
    ck_assert(parse("GC_MODE", "ignore free") && parsed.malloc_mode == MODE_IGNORE_FREE);
}

START_TEST(a_blank_value_is_no_value)
{
    parsed.markers = 3;
    ck_assert(parse("GC_MARKERS", " ") && parsed.markers == 3);
}

START_TEST(paths_become_absolute)
{
    char long_path[SETTING_PATH_BYTES + 1] = {0};
    ck_assert(chdir("/dev") == 0 && parse("GC_LOG_FILE", "my log"));
    ck_assert_str_eq(parsed.log_file, "/dev/my log");
    ck_assert(parse("GC_LOG_FILE", "/var/gc.log"));
    ck_assert(!parse("GC_LOG_FILE", memset(long_path, '/', SETTING_PATH_BYTES)));
    ck_assert_str_eq(parsed.log_file, "/var/gc.log");
}

START_TEST(every_setting_is_distinct_and_explained)
{
    for (const struct setting *each = setting_table; each->name != NULL; each++) {
        ck_assert(strlen(each->meaning) > 0 && strlen(setting_expectation(each)) > 0);
        for (const struct setting *other = setting_table; other != each; other++)
            ck_assert(other->offset != each->offset && strcmp(other->name, each->name) != 0);
    }
}

void add_settings_tests(TCase *tests)
{
    tcase_add_loop_test(tests, size, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, a_mistake_changes_nothing, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, switches);
    tcase_add_test(tests, counts_and_choices);
    tcase_add_test(tests, a_blank_value_is_no_value);
    tcase_add_test(tests, paths_become_absolute);
    tcase_add_test(tests, every_setting_is_distinct_and_explained);
}
