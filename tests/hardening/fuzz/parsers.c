/* The parsers, each held against libc's way of reading the same text. */
#include "tests/hardening/fuzz/targets.h"

#include "os/linux/cgroup.h"
#include "src/base/settings.h"

#include "os/linux/descriptors.c" /* NOLINT(bugprone-suspicious-include): its reader is static */

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_WHOLE_LINE = 2048 };

static void check_setting_value(const struct setting *setting, const char *text, const void *field)
{
    if (setting->type == SETTING_COUNT) {
        REQUIRE(*(const unsigned *)field == strtoull(text, NULL, 10));
    } else if (setting->type == SETTING_SIZE) {
        char *unit;
        long double wanted = strtold(text, &unit);
        const char *units = "bkmgtBKMGT", *letter = strpbrk(unit, units);
        wanted *= (long double)(1ULL << (letter ? (strchr(units, *letter) - units) % 5 * 10 : 0));
        long double error = wanted - (long double)*(const size_t *)field;
        REQUIRE(error > -1.5L && error < 1.5L);
    } else if (setting->type == SETTING_PATH) {
        size_t length = strnlen(field, SETTING_PATH_BYTES);
        REQUIRE(length < SETTING_PATH_BYTES && length >= strlen(text));
        REQUIRE(*(const char *)field == '/');
        REQUIRE(strcmp((const char *)field + length - strlen(text), text) == 0);
    }
}

void fuzz_settings(const char *input, size_t size)
{
    static const struct settings untouched;
    (void)size;
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        struct settings parsed;
        memset(&parsed, 0, sizeof parsed);
        if (!setting_parse(setting, input, &parsed))
            REQUIRE(memcmp((char *)&parsed, (const char *)&untouched, sizeof parsed) == 0);
        else if (input[strspn(input, " \t\r\n")] != '\0')
            check_setting_value(setting, input, (char *)&parsed + setting->offset);
    }
}

/* The path lasts until the next call. */
static const char *as_file(const char *input, size_t size)
{
    static char path[32];
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", 0);
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, input, size, 0) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return path;
}

static void check_number(const char *text, unsigned base)
{
    const char *digits = text + strspn(text, " \t");
    size_t length = strspn(digits, base == 10 ? "0123456789" : "0123456789abcdef");
    char *copy = strndup(digits, length);
    REQUIRE(copy);
    errno = 0;
    uint64_t wanted = strtoull(copy, NULL, (int)base), number;
    bool is_number = length > 0 && errno == 0;
    free(copy);
    REQUIRE(text_take_number(&text, base, &number) == is_number);
    REQUIRE(!is_number || (number == wanted && text == digits + length));
}

static bool check_line(const char *line, void *context)
{
    struct range *unread = context;
    REQUIRE(!range_is_empty(*unread));
    const char *wanted = (const char *)unread->start;
    const char *newline = memchr(wanted, '\n', range_size(*unread));
    size_t length = newline ? (size_t)(newline - wanted) : range_size(*unread);
    unread->start += length + 1;
    length = strnlen(wanted, min_size(length, LONGEST_WHOLE_LINE));
    REQUIRE(strlen(line) == length && memcmp(line, wanted, length) == 0);
    check_number(line, 10);
    check_number(line, 16);
    return true;
}

void fuzz_text_file(const char *input, size_t size)
{
    const char *path = as_file(input, size);
    struct range unread = range_at((uintptr_t)input, size);
    REQUIRE(text_file_each_line(path, check_line, &unread) && unread.start >= unread.end);
    char rest[8];
    if (text_file_find(path, "Key:", rest, sizeof rest))
        REQUIRE(strlen(rest) < sizeof rest && memmem(input, size, "Key:", 4));
}

/* What was understood must come out the same when it is written as the kernel writes it. */
void fuzz_mapping(const char *input, size_t size)
{
    struct mapping first, second;
    if (!mapping_parse(input, &first))
        return;
    REQUIRE(!range_is_empty(first.range) && first.name > input && first.name <= input + size);
    REQUIRE(first.range.start == strtoull(input, NULL, 16));
    char *line;
    REQUIRE(asprintf(&line,
                     "%08" PRIxPTR "-%08" PRIxPTR " %c%c%c%c %08" PRIx64 " fe:01 %" PRIu64 "  %s",
                     first.range.start, first.range.end, "-r"[first.readable], "-w"[first.writable],
                     "-x"[first.executable], "ps"[first.shared], first.file_offset, first.inode,
                     first.name) > 0);
    REQUIRE(mapping_parse(line, &second));
    REQUIRE(second.range.start == first.range.start && second.range.end == first.range.end);
    REQUIRE(second.readable == first.readable && second.writable == first.writable);
    REQUIRE(second.executable == first.executable && second.shared == first.shared);
    REQUIRE(second.file_offset == first.file_offset && second.inode == first.inode);
    REQUIRE(strcmp(second.name, first.name) == 0);
    free(line);
}

static char cgroup_root[] = "/tmp/gleaner-cgroup-XXXXXX";

/* A name with no dot is a folder. */
static const char *const cgroup_entries[] = {
    "a",
    "a/cpu.max",
    "a/memory.max",
    "memory",
    "memory/memory.limit_in_bytes",
    "cpu",
    "cpu/cpu.cfs_quota_us",
    "cpu/cpu.cfs_period_us",
};

enum { CGROUP_ENTRIES = sizeof cgroup_entries / sizeof *cgroup_entries };

static const char *cgroup_path(size_t entry)
{
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", cgroup_root, cgroup_entries[entry]);
    return path;
}

static void remove_cgroups(void)
{
    for (size_t entry = CGROUP_ENTRIES; entry-- > 0;)
        remove(cgroup_path(entry));
    remove(cgroup_root);
}

/* Every file of limits is a link to one file, whose path this returns. */
static const char *limit_file(void)
{
    static char path[32];
    if (path[0] != '\0')
        return path;
    snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("limit", 0));
    REQUIRE(mkdtemp(cgroup_root) && atexit(remove_cgroups) == 0);
    for (size_t entry = 0; entry < CGROUP_ENTRIES; entry++)
        REQUIRE(0 == (strchr(cgroup_entries[entry], '.') ? symlink(path, cgroup_path(entry))
                                                         : mkdir(cgroup_path(entry), 0700)));
    return path;
}

/* The first line is what the files of limits say, and the rest is the list of groups. */
void fuzz_cgroup(const char *input, size_t size)
{
    if (memmem(input, size, "..", 2)) /* that would lead out of the tree */
        return;
    size_t length = strcspn(input, "\n");
    FILE *limit = fopen(limit_file(), "w");
    REQUIRE(limit && fwrite(input, 1, length, limit) == length && fclose(limit) == 0);
    const char *membership = as_file(input + length, size - length);
    uint64_t stated = strtoull(input, NULL, 10);
    uint64_t memory = cgroup_memory(membership, cgroup_root);
    uint64_t processors = cgroup_processors(membership, cgroup_root);
    REQUIRE(memory == UINT64_MAX || memory == stated);
    REQUIRE(processors == UINT64_MAX || (processors >= 1 && processors <= max_size(stated, 1)));
}

static uintptr_t last_word;
static size_t words_seen;

static void note_word(uintptr_t word)
{
    last_word = word;
    words_seen++;
}

/* Whatever comes before it, a line as the kernel writes it must yield its word. */
void fuzz_fdinfo(const char *input, size_t size)
{
    uintptr_t word = 0;
    memcpy(&word, input, min_size(size, sizeof word));
    char *text;
    int length =
        asprintf(&text, "%s\ntfd: %8zu events: %8x data: %16" PRIxPTR "  pos:0 ino:1 sdev:f\n",
                 input, size, (unsigned)word, word);
    REQUIRE(length > 0);
    words_seen = 0;
    REQUIRE(text_file_each_line(as_file(text, (size_t)length), visit_epoll_line,
                                &(struct inquiry){.visit = note_word}));
    REQUIRE(last_word == word && words_seen >= 1 && (words_seen == 1 || strstr(input, "data:")));
    free(text);
}
