/* The leak report. A leak is an object that a trace did not reach, and that was never freed: one of
 * malloc's under GC_MODE=leaks, or any other under GC_find_leak. Except for the first, these need
 * the heap lock. */
#ifndef SRC_INSPECT_LEAKS_H
#define SRC_INSPECT_LEAKS_H

#include "src/base/basics.h"

/* Starts the search if it is wanted. Call it without the heap lock, any number of times. */
void leaks_start(void);

bool leaks_are_sought(void);
bool leaks_of_malloc_are_sought(void);

/* Collects and reports. Returns how many blocks were lost, or -1 after saying what went wrong. */
long leaks_report(void);

/* Whether any report has listed a leak. */
bool leaks_were_found(void);

#endif
