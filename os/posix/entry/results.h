/* For a thread that is about to end. */
#ifndef OS_POSIX_ENTRY_RESULTS_H
#define OS_POSIX_ENTRY_RESULTS_H

/* Makes `result` a root until the thread is joined or detached, and returns it. */
void *keep_own_result(void *result);

#endif
