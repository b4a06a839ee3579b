/* Allocation for the runtime. A thread claims a window of a mixed span, and its context moves
 * through the holes in that window with no lock. */
#ifndef SRC_DOTNET_CONTEXTS_H
#define SRC_DOTNET_CONTEXTS_H

#include "src/dotnet/interface.h"

/* Hold the heap lock. */
void contexts_start(void);

/* IGCHeap's Alloc: a zeroed object, or 0 when a full collection has not made room. */
uintptr_t contexts_allocate(void *self, struct allocation_context *context, size_t bytes,
                            uint32_t flags);

/* With the world stopped. What the contexts held is unmarked, so the sweep takes it back. */
void contexts_retire_all(void);

/* Adds a context's share to the total, as its thread ends. */
void contexts_report(struct allocation_context *context);

/* Ever, with what the contexts hold. To be exact it needs the runtime to be suspended. */
size_t contexts_allocated_bytes(bool exactly);

/* No collection is due until this much more has been allocated. Hold the heap lock. */
void contexts_put_off_collection(size_t bytes);

#endif
