/* What a stack pointer does not tell. */
#ifndef OS_STACKS_H
#define OS_STACKS_H

#include "os/range.h"

/* How far below its stack pointer an interrupted thread may keep data. */
extern const size_t os_red_zone_bytes;

/* Whether a stopped thread may be running on an array in one of its own frames, as a coroutine or a
 * signal handler. Frames below `pointer` are then alive too. `stack` holds `pointer`. */
bool os_stack_has_inner(struct range stack, uintptr_t pointer);

#endif
