/* The roots that belong to threads. These functions hand them to roots_add. */
#ifndef SRC_MARK_STACKS_H
#define SRC_MARK_STACKS_H

#include "src/thread/thread.h"

void stacks_add_registers(void);

/* Stacks and thread-local data. Returns NULL, or why some could not be found. */
const char *stacks_add_stacks(void);

/* All of one thread's. */
const char *stacks_add_thread(struct thread *thread);

/* Of a stopped thread, or of the one that is collecting. */
uintptr_t stacks_pointer_of(const struct thread *thread);

#endif
