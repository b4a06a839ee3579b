/* Why an object is alive: a breadth-first search from the roots, with the world stopped. It keeps
 * its own marks, and changes nothing in the heap. */
#ifndef SRC_INSPECT_RETENTION_H
#define SRC_INSPECT_RETENTION_H

#include "src/base/basics.h"

/* Prints a path, and returns what GC_why_alive does. `registers` holds the registers of whoever
 * asked, just below their stack; the frames below it are ignored. Hold the heap lock. */
long retention_explain(uintptr_t address, struct range registers);

#endif
