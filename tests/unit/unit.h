/* What the suites share. Check runs each test in a process of its own, so each has a new heap. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include "src/base/basics.h"

#include <check.h>
#include <string.h>

/* A ck_assert that holds costs a system call. This is for loops. */
#define REQUIRE(condition) (LIKELY(condition) ? (void)0 : ck_abort_msg("%s", #condition))

/* The same sequence in every run. */
uint64_t random_word(void);

static inline size_t random_below(size_t limit)
{
    return random_word() % limit;
}

/* A fixture. The heap is empty, the lock is held, and no collection will run. */
void start_collector(void);

/* X(name) for each suite. The file of that name has a function add_name_tests. */
/* clang-format off */
#define EACH_SUITE(X) \
    X(bits) X(store) X(table) X(settings) X(size_classes) X(blocks) X(spans) X(sweep) X(cache) \
    X(state) X(ledger) X(pacer) X(filters) X(text_file) X(mappings) X(cgroup)
/* clang-format on */

#define DECLARE_SUITE(name) void add_##name##_tests(TCase *tests);
EACH_SUITE(DECLARE_SUITE)

#endif
