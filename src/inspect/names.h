/* Printing call stacks. Naming a module's addresses takes a run of addr2line, so a report first
 * says which it will need, and names are kept for the next. Hold the heap lock. */
#ifndef SRC_INSPECT_NAMES_H
#define SRC_INSPECT_NAMES_H

#include "src/inspect/records.h"

void names_expect(const struct provenance *provenance);

/* A line for each frame, down to `main`. Nothing, if nothing is known. */
void names_print(const struct provenance *provenance, const char *indent);

/* "s", unless `count` is 1. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
