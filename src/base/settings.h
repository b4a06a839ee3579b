/* The settings that come from the environment. One table describes them, for the parser here, for
 * gcrun's options and for the manual. */
#ifndef SRC_BASE_SETTINGS_H
#define SRC_BASE_SETTINGS_H

#include "src/base/basics.h"

/* Each is in the order of its setting's choices. */
enum suspension { SUSPEND_PREEMPTIVE, SUSPEND_COOPERATIVE, SUSPEND_HYBRID };
enum malloc_mode { MODE_COLLECT, MODE_IGNORE_FREE, MODE_QUARANTINE, MODE_LEAKS };
enum schedule { SCHEDULE_AUTO, SCHEDULE_FULL, SCHEDULE_MINOR, SCHEDULE_CONCURRENT };

enum { SETTING_PATH_BYTES = 1024 };

/* Zero means unset, for sizes and counts. A path is absolute, or empty. */
struct settings {
    size_t initial_heap_size;
    size_t maximum_heap_size;
    size_t collect_every;
    size_t profile_interval;
    unsigned stack_depth;
    unsigned leak_exit_status;
    unsigned free_space_divisor;
    unsigned markers;
    unsigned suspension;
    unsigned malloc_mode;
    unsigned schedule;
    bool dont_gc;
    bool print_stats;
    bool find_leak;
    bool enable_incremental;
    bool disable_incremental;
    bool verify;
    bool record_sites;
    char log_file[SETTING_PATH_BYTES];
    char profile[SETTING_PATH_BYTES];
    char trace_file[SETTING_PATH_BYTES];
};

INTERNAL struct settings settings;

enum setting_type { SETTING_SWITCH, SETTING_SIZE, SETTING_COUNT, SETTING_CHOICE, SETTING_PATH };

struct setting {
    const char *name;
    enum setting_type type;
    size_t offset;       /* of its field */
    const char *choices; /* separated by ", " */
    const char *meaning;
};

/* The last entry has no name. */
extern const struct setting setting_table[];

/* Stores the value that `text` spells. If it spells none, stores nothing and returns false. */
bool setting_parse(const struct setting *setting, const char *text, struct settings *into);

/* What the setting accepts, to follow the word "expected". */
const char *setting_expectation(const struct setting *setting);

#endif
