/* Objects with finalizers. They are unordered: all that are dead are revived together and queued
 * for the runtime's finalizer thread. */
#ifndef SRC_DOTNET_FINALIZATION_H
#define SRC_DOTNET_FINALIZATION_H

#include "src/dotnet/interface.h"

/* Hold the heap lock. */
void finalization_start(void);

/* False when out of memory. The caller is in cooperative mode. */
bool finalization_register(uintptr_t object);

size_t finalization_queued(void);

/* Methods of IGCHeap. */
void finalization_suppress(void *self, uintptr_t object);
bool finalization_register_again(void *self, int generation, uintptr_t object);
uintptr_t finalization_take(void *self);

/* The rest need the world stopped. */

void finalization_mark_queued(void);

/* Moves the unmarked objects to the queues, without marking them. */
void finalization_queue_dead(bool minor);

#endif
