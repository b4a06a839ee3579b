/* Named cases. TEST(name) in subject.c is run, in a process of its own, by `program subject.name`.
 * `program --list` names the cases, and cases.c supplies main. */
#ifndef TESTS_SUPPORT_CASES_H
#define TESTS_SUPPORT_CASES_H

#include "tests/support/test.h"

#include "tests/support/system.h"
#include "tests/support/watch.h"

enum case_flags {
    BEFORE_INIT = 1, /* starts before GC_INIT */
    UNLISTED = 2,    /* needs a line of its own in the list of runs */
};

struct test_case {
    const char *file;
    const char *name;
    void (*body)(void);
    unsigned flags;
    struct test_case *next;
};

void add_case(struct test_case *test);

/* The number that follows the case's name on the command line, or else `usual`. */
size_t case_argument(size_t usual);

#define TEST_WITH(name, flags)                                                                     \
  static void test_##name(void);                                                                   \
  __attribute__((constructor)) static void add_##name(void)                                        \
  {                                                                                                \
    static struct test_case test = {__FILE__, #name, test_##name, flags, NULL};                    \
    add_case(&test);                                                                               \
  }                                                                                                \
  static void test_##name(void)

#define TEST(name) TEST_WITH(name, 0)

#endif
