/* In the background Linux fills up any huge page of which a little is resident, and so would take
 * back what has been given up among live objects. Such places keep to small pages until the heap
 * grows into them again. Everything here needs the heap lock. */
#ifndef SRC_HEAP_THINNING_H
#define SRC_HEAP_THINNING_H

#include "src/heap/heap.h"

/* Some of `range` has been given back. */
void thinning_note_released(struct range range);

/* Blocks have been taken that were not resident. */
void thinning_note_taken(struct range range);

#endif
