/* A fixture: the test runs in a new directory, which is removed afterwards. */
#ifndef TESTS_UNIT_SCRATCH_H
#define TESTS_UNIT_SCRATCH_H

#include "tests/unit/unit.h"

void scratch_enter(void);
void scratch_leave(void);

/* Makes the directories on the way too. */
void scratch_write(const char *path, const char *text);

#endif
