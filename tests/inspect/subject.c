/* usage: PROGRAM CASE [ARGUMENT] */
#include "tests/inspect/subject.h"

static const struct subject *find(const struct subject *subjects, const char *name)
{
    while (subjects->name != NULL && strcmp(subjects->name, name) != 0)
        subjects++;
    return subjects->name != NULL ? subjects : NULL;
}

int main(int count, char **arguments)
{
#ifdef LINKED
    GC_INIT();
#endif
    const char *name = count > 1 ? arguments[1] : "";
    const struct subject *subject = find(leak_subjects, name);
    if (subject == NULL && (subject = find(heap_subjects, name)) == NULL) {
        fprintf(stderr, "there is no case '%s'\n", name);
        return 2;
    }
    subject->run(arguments[2]);
    scrub_stack();
    return 0;
}
