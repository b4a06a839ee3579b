/* What it takes to leave a report behind. */
#ifndef OS_REPORTS_H
#define OS_REPORTS_H

#include "os/range.h"

/* Writes at an offset; at 0, in place of all that was there. It creates the file if need be, and
 * keeps it open no longer than the call. Returns 0, or an errno: ESPIPE for a pipe or a terminal.
 */
int os_write_file(const char *path, size_t offset, const char *text, size_t length);

/* Whether this is the first process of its family to ask about the variable, with its present
 * value. It leaves word for its descendants, in the environment. It may call malloc. */
bool os_claim_variable(const char *name);

/* Has `callback` run as late as possible in a normal exit. If it returns other than 0, that becomes
 * the exit status. It may call malloc. */
void os_at_exit(int (*callback)(void));

/* The thread library keeps the stacks of threads that have ended, and with them pointers that would
 * hide leaks. This has it let them go. It may call malloc. */
void os_release_dead_stacks(void);

/* Many programs close standard error as they exit. This keeps it within reach of that callback. */
void os_keep_standard_error(void);

#endif
