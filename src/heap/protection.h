/* Which blocks are write-protected. The kernel alone decides what counts as written; this is only
 * about cost. A fault takes as long as allocating several pages, so a block is unprotected before
 * anything is allocated in it. */
#ifndef SRC_HEAP_PROTECTION_H
#define SRC_HEAP_PROTECTION_H

#include "src/heap/heap.h"

/* Protects the whole pages within `range`. The caller must scan them afterwards. Any marker may. */
void protection_apply(struct range range);

/* Protects the written pages of `range`, which is whole pages, and then visits them. */
void protection_take_written(struct range range, range_visitor *visit, void *context);

/* The rest need the heap lock. */
void protection_lift(size_t first, size_t count);

/* For free blocks. It takes in the free ones that follow, since they are likely to be next. */
void protection_lift_for_reuse(size_t first, size_t count);

/* One short step towards a heap with no protection. */
void protection_lift_some(void);

#endif
