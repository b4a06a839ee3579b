/* Write tracking: the kernel remembers which pages were written, so that the program needs no
 * barrier. A watched page is either protected, which means unwritten since os_tracking_protect, or
 * it counts as written. Writes always succeed, those of system calls too.
 *
 * Every failure errs towards "written", so no call but the first has a result. All ranges are
 * whole pages. */
#ifndef OS_TRACKING_H
#define OS_TRACKING_H

#include "os/range.h"

/* Starts the service, or restores it after a fork or a program that closed its descriptors. Returns
 * NULL, or why there is no tracking. Unless `insist` is set it tries nothing that a sandbox might
 * punish. */
const char *os_tracking_start(bool insist);

/* A child of fork must not go on using its parent's service. */
void os_tracking_forget(void);

/* Takes in newly mapped memory, all of it written. */
void os_tracking_watch(struct range range);

/* Several threads may call the rest at once. */
void os_tracking_each_written(struct range range, range_visitor *visit, void *context);
void os_tracking_protect(struct range range);
void os_tracking_unprotect(struct range range);

/* Protects the written pages, and then visits them. It costs less than a call for each run. */
void os_tracking_take_written(struct range range, range_visitor *visit, void *context);

#endif
