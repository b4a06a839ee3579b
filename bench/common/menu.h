/* The command line `PROGRAM NAME [SCALE]` of a program that holds several workloads. */
#ifndef BENCH_MENU_H
#define BENCH_MENU_H

#include <string.h>

#include "bench/common/support.h"

/* `run` checks its own result and returns a checksum that depends on the scale alone. */
typedef struct {
    const char *name;
    uint64_t (*run)(double scale);
} Workload;

/* Runs the chosen workload, or lists the names for `--list`. Returns whether one ran. */
static inline bool run_from_menu(const Workload *menu, size_t count, int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (size_t i = 0; i < count; i++)
            puts(menu[i].name);
        return false;
    }
    for (size_t i = 0; i < count && (argc == 2 || argc == 3); i++) {
        if (strcmp(argv[1], menu[i].name) == 0) {
            print_checksum(menu[i].run(argc == 3 ? parse_positive(argv[2]) : 1));
            return true;
        }
    }
    (void)fprintf(stderr, "usage: %s NAME [SCALE]\n       %s --list\n", argv[0], argv[0]);
    _Exit(2);
}

#endif
