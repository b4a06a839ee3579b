/* Runs a program under ptrace, with all its threads and children, and lets a judge fail each of
 * their system calls. */
#ifndef TESTS_HARDENING_TRACER_H
#define TESTS_HARDENING_TRACER_H

#include "tests/support/test.h"

struct call {
    uint64_t number;
    const uint64_t *arguments;
    uintptr_t offset; /* of the instruction in the collector's library, or 0 if it is elsewhere */
};

/* Returns the error to fail the call with, or 0 to let it be made. */
typedef int call_judge(const struct call *call);

/* `library` is part of the library's path. The judge runs in another process. Returns 0 if the
 * program succeeds within `seconds`, or else a wait status. */
int trace_program(char **command, const char *library, call_judge *judge, unsigned seconds);

#endif
