/* The timeline: each thread's phases and the size of the heap, as Chrome's trace JSON. The file is
 * whole after every write, so a program that is killed leaves one that opens. */
#ifndef SRC_INSPECT_TIMELINE_H
#define SRC_INSPECT_TIMELINE_H

#include <stdbool.h>

/* If GC_TRACE_FILE asks for it. Call it without the heap lock. */
void timeline_start(void);

bool timeline_is_on(void);

/* Writes what is pending. Hold the heap lock. */
void timeline_flush(void);

#endif
