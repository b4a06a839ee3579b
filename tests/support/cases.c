/* The main function of a program that is made of named cases. */
#include "tests/support/cases.h"

static struct test_case *first_case;
static struct test_case **last_link = &first_case;
static const char *argument;

void add_case(struct test_case *test)
{
    *last_link = test;
    last_link = &test->next;
}

size_t case_argument(size_t usual)
{
    return argument ? strtoull(argument, NULL, 0) : usual;
}

static const char *full_name(const struct test_case *test)
{
    static char name[128];
    const char *slash = strrchr(test->file, '/');
    const char *subject = slash ? slash + 1 : test->file;
    snprintf(name, sizeof name, "%.*s.%s", (int)strcspn(subject, "."), subject, test->name);
    return name;
}

static int list_cases(void)
{
    for (const struct test_case *test = first_case; test; test = test->next)
        if (!(test->flags & UNLISTED))
            puts(full_name(test));
    return EXIT_SUCCESS;
}

static int run_case(const struct test_case *test)
{
    if (!(test->flags & BEFORE_INIT))
        GC_INIT();
    test->body();
    puts("ok");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "";
    argument = argc > 2 ? argv[2] : NULL;
    if (strcmp(wanted, "--list") == 0)
        return list_cases();
    for (const struct test_case *test = first_case; test; test = test->next)
        if (strcmp(full_name(test), wanted) == 0)
            return run_case(test);
    fprintf(stderr, "no case '%s'\nusage: %s --list | CASE [NUMBER]\n", wanted, argv[0]);
    return 2;
}
