/* Where each object was allocated, and how large it was meant to be. A record lies beside the heap
 * for each slot. Every allocation overwrites its slot's, so freeing has nothing to do. */
#ifndef SRC_INSPECT_RECORDS_H
#define SRC_INSPECT_RECORDS_H

#include "src/heap/label.h"
#include "src/inspect/sites.h"

/* From now on every allocation takes the slow path, and is recorded. Call it without the heap lock,
 * any number of times, but after profile_start. */
void records_start(void);

/* All that is known of an object's birth. */
struct provenance {
    size_t bytes; /* that were asked for; or else the slot's */
    uint32_t site;
    int line;
    const char *file; /* from a debugging allocator, or NULL */
};

struct provenance provenance_of(const struct object *object);

static inline bool provenance_is_known(const struct provenance *provenance)
{
    return provenance->site != SITE_UNKNOWN || provenance->file != NULL;
}

#endif
