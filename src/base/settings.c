/* The parsers ignore letter case and surrounding space, and do not depend on the locale. */
#include "src/base/settings.h"

#include "config.h"
#include "os/process.h"

#include <limits.h>
#include <string.h>

#define FIELD(name) offsetof(struct settings, name)
#define SPACE " \t\r\n"

struct settings settings = {.suspension = DEFAULT_SUSPENSION};

const struct setting setting_table[] = {
    {"GC_INITIAL_HEAP_SIZE", SETTING_SIZE, FIELD(initial_heap_size), NULL,
     "do not collect until the heap is this large"},
    {"GC_MAXIMUM_HEAP_SIZE", SETTING_SIZE, FIELD(maximum_heap_size), NULL,
     "fail an allocation rather than grow past this"},
    {"GC_FREE_SPACE_DIVISOR", SETTING_COUNT, FIELD(free_space_divisor), NULL,
     "higher is a smaller heap, lower is faster (default 3)"},
    {"GC_MARKERS", SETTING_COUNT, FIELD(markers), NULL, "the most threads that mark at once"},
    {"GC_DONT_GC", SETTING_SWITCH, FIELD(dont_gc), NULL, "never collect"},
    {"GC_PRINT_STATS", SETTING_SWITCH, FIELD(print_stats), NULL, "log each collection"},
    {"GC_LOG_FILE", SETTING_PATH, FIELD(log_file), NULL,
     "append the log to this file, not to standard error"},
    {"GC_FIND_LEAK", SETTING_SWITCH, FIELD(find_leak), NULL,
     "report objects that were lost without being freed"},
    {"GC_LEAK_EXIT_STATUS", SETTING_COUNT, FIELD(leak_exit_status), NULL,
     "exit with this status if leaks were reported"},
    {"GC_PROFILE", SETTING_PATH, FIELD(profile), NULL,
     "write a sampled heap profile, for pprof, to this file"},
    {"GC_PROFILE_INTERVAL", SETTING_SIZE, FIELD(profile_interval), NULL,
     "allocate about this much between samples (default 512K)"},
    {"GC_TRACE_FILE", SETTING_PATH, FIELD(trace_file), NULL,
     "write a timeline, for Perfetto, to this file"},
    {"GC_RECORD_SITES", SETTING_SWITCH, FIELD(record_sites), NULL,
     "note where every object was allocated, for GC_why_alive"},
    {"GC_STACK_DEPTH", SETTING_COUNT, FIELD(stack_depth), NULL,
     "frames in a call stack (default 16, or 64 in a profile)"},
    {"GC_ENABLE_INCREMENTAL", SETTING_SWITCH, FIELD(enable_incremental), NULL,
     "prefer short pauses, and track writes even under seccomp"},
    {"GC_DISABLE_INCREMENTAL", SETTING_SWITCH, FIELD(disable_incremental), NULL,
     "never track writes, so that every cycle is full"},
    {"GC_SUSPEND", SETTING_CHOICE, FIELD(suspension), "preemptive, cooperative, hybrid",
     "how threads are stopped"},
    {"GC_MODE", SETTING_CHOICE, FIELD(malloc_mode), "collect, ignore-free, quarantine, leaks",
     "what free and the collector do to malloc's blocks"},
    {"GC_SCHEDULE", SETTING_CHOICE, FIELD(schedule), "auto, full, minor, concurrent",
     "use one kind of cycle wherever possible"},
    {"GC_COLLECT_EVERY", SETTING_SIZE, FIELD(collect_every), NULL,
     "stress: collect whenever this much has been allocated"},
    {"GC_VERIFY", SETTING_SWITCH, FIELD(verify), NULL,
     "stress: check each cycle, and poison what it reclaims"},
    {0},
};

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Folds case, and the ways of joining two words. */
static int folded(char character)
{
    if (character == '_' || character == ' ')
        return '-';
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static bool is_blank(const char *text)
{
    return text[strspn(text, SPACE)] == '\0';
}

/* The position of `text` in a list separated by ", ", or -1. */
static int find_choice(const char *choices, const char *text)
{
    for (int position = 0; *choices != '\0'; position++) {
        size_t length = strcspn(choices, ","), same = 0;
        while (same < length && folded(text[same]) == choices[same])
            same++;
        if (same == length && is_blank(text + length))
            return position;
        choices += length + strspn(choices + length, ", ");
    }
    return -1;
}

static bool take_integer(const char **text, size_t *value)
{
    const char *first = *text;
    for (*value = 0; is_digit(**text); ++*text)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **text - '0', value))
            return false;
    return *text != first;
}

static bool parse_unit(const char *text, size_t *unit)
{
    int position =
        find_choice("b, byte, bytes, k, kb, kib, m, mb, mib, g, gb, gib, t, tb, tib", text);
    *unit = position < 0 ? 1 : (size_t)1 << 10 * (position / 3);
    return position >= 0 || is_blank(text);
}

static bool parse_size(const char *text, size_t *size)
{
    size_t whole = 0, unit;
    if (!(text[0] == '.' && is_digit(text[1])) && !take_integer(&text, &whole))
        return false;
    double fraction = 0, place = 1;
    if (*text == '.')
        for (text++; is_digit(*text); text++)
            fraction += (*text - '0') * (place /= 10);
    if (!parse_unit(text + strspn(text, SPACE), &unit) || (unit == 1 && fraction != 0) ||
        __builtin_mul_overflow(whole, unit, &whole))
        return false;
    *size = saturating_add(whole, (size_t)(fraction * (double)unit));
    return true;
}

static bool parse_count(const char *text, unsigned *count)
{
    size_t value;
    if (!take_integer(&text, &value) || !is_blank(text) || value == 0 || value > INT_MAX)
        return false;
    *count = (unsigned)value;
    return true;
}

/* As in libgc, a switch that is set to nothing is on. */
static bool parse_switch(const char *text, bool *on)
{
    unsigned level;
    if (find_choice("0, no, n, off, false", text) >= 0)
        *on = false;
    else if (is_blank(text) || find_choice("yes, y, on, true", text) >= 0 ||
             parse_count(text, &level))
        *on = true;
    else
        return false;
    return true;
}

static bool parse_choice(const char *choices, const char *text, unsigned *choice)
{
    int position = find_choice(choices, text);
    if (position >= 0)
        *choice = (unsigned)position;
    return position >= 0;
}

static bool parse_path(const char *text, char *path)
{
    char absolute[SETTING_PATH_BYTES];
    if (!os_absolute_path(text, absolute, sizeof absolute))
        return false;
    memcpy(path, absolute, strlen(absolute) + 1);
    return true;
}

bool setting_parse(const struct setting *setting, const char *text, struct settings *into)
{
    void *field = (char *)into + setting->offset;
    const char *value = text + strspn(text, SPACE);
    if (*value == '\0' && setting->type != SETTING_SWITCH)
        return true;
    switch (setting->type) {
    case SETTING_SWITCH:
        return parse_switch(value, field);
    case SETTING_SIZE:
        return parse_size(value, field);
    case SETTING_COUNT:
        return parse_count(value, field);
    case SETTING_CHOICE:
        return parse_choice(setting->choices, value, field);
    case SETTING_PATH:
        return parse_path(text, field);
    }
    return false;
}

const char *setting_expectation(const struct setting *setting)
{
    static const char *const expectations[] = {
        [SETTING_SWITCH] = "1 or 0, yes or no, on or off",
        [SETTING_SIZE] = "a size such as 64M or 1.5G",
        [SETTING_COUNT] = "a whole number from 1",
        [SETTING_PATH] = "a shorter path",
    };
    return setting->type == SETTING_CHOICE ? setting->choices : expectations[setting->type];
}
