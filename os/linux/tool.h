/* Running a program without the host noticing: no SIGCHLD, no child to wait for, no fork handlers,
 * no malloc, and none of the host's environment. */
#ifndef OS_LINUX_TOOL_H
#define OS_LINUX_TOOL_H

/* Finds arguments[0] on the PATH, runs it from one descriptor to another, and waits for it. Both
 * are above 2. If it cannot be run, nothing is written. */
void tool_run(const char *const *arguments, int input, int output);

#endif
