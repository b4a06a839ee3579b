/* In quarantine, malloc's blocks are uncollectable until free sets STATE_FREED on them. A state can
 * be changed only under the heap lock, so each thread gathers its blocks in a ring. A ring is
 * drained when it is full, and in every pause. */
#ifndef SRC_PRELOAD_QUARANTINE_H
#define SRC_PRELOAD_QUARANTINE_H

#include "src/base/basics.h"

/* The heap holds `address`. Freeing a block again does nothing. */
void quarantine_free(uintptr_t address);

/* These need the heap lock. */
void quarantine_start(void);
void quarantine_drain(void);

#endif
