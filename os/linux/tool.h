/* Running a program without the host noticing: no SIGCHLD, no child to wait for, no fork handlers,
 * no malloc, and none of the host's environment. */
#ifndef OS_LINUX_TOOL_H
#define OS_LINUX_TOOL_H

#include "os/linux/text_file.h"

/* Finds arguments[0] on the PATH, and runs it. `ask`, unless it is NULL, first writes the tool's
 * input to a descriptor. `read_answer` then visits its output; none, if it cannot be run. */
void tool_run(const char *const *arguments, void (*ask)(int descriptor, void *context),
              line_visitor *read_answer, void *context);

#endif
