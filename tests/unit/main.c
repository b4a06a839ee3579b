/* `unit SUITE` runs one suite, and `unit --list` names them. */
#include "tests/unit/unit.h"

#include "src/collect/startup.h"
#include "src/thread/heap_lock.h"

#include <stdio.h>
#include <stdlib.h>

#define SUITE_ENTRY(name) {#name, add_##name##_tests},

static const struct suite {
    const char *name;
    void (*add_tests)(TCase *tests);
} suites[] = {EACH_SUITE(SUITE_ENTRY)};

uint64_t random_word(void)
{
    static uint64_t state = 0x2545f4914f6cdd1d;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

void start_collector(void)
{
    ck_assert(startup_ensure());
    heap_lock();
}

static int run_suite(const struct suite *wanted)
{
    Suite *suite = suite_create(wanted->name);
    TCase *tests = tcase_create(wanted->name);
    tcase_set_timeout(tests, 0); /* tests/run has its own */
    wanted->add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    if (passed)
        puts("ok");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const char *wanted = argc == 2 ? argv[1] : "";
    bool listing = strcmp(wanted, "--list") == 0;
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (listing)
            puts(suites[i].name);
        else if (strcmp(wanted, suites[i].name) == 0)
            return run_suite(&suites[i]);
    }
    if (!listing)
        fprintf(stderr, "usage: %s --list | SUITE\n", argv[0]);
    return listing ? EXIT_SUCCESS : 2;
}
