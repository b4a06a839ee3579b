/* Finding room: first in spans, then in free blocks that are resident, then by sweeping, and last
 * in new memory. The heap never collects by itself; it can only answer that it has no room.
 * Everything here needs the heap lock. */
#ifndef SRC_HEAP_SUPPLY_H
#define SRC_HEAP_SUPPLY_H

#include "src/heap/spans.h"

/* A swept span with free slots, or 0. */
size_t supply_span(unsigned kind, unsigned size_class);

/* A young large object, or 0. `*stale` is the part of it that the caller must zero, if its kind
 * asks for that. */
uintptr_t supply_large(unsigned kind, size_t bytes, size_t alignment, struct range *stale);

/* Changes the size of a large object without moving it, if that can be done. */
bool supply_resize_large(size_t span, size_t bytes, struct range *stale);

#endif
