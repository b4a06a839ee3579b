/* The calling thread's call stack. */
#ifndef OS_UNWIND_H
#define OS_UNWIND_H

#include "os/range.h"

enum { OS_MOST_FRAMES = 128, OS_UNWIND_CACHE_BYTES = 512 << 10 };

/* Where a function was called from. It holds until that function returns. */
struct os_caller {
    const void *frame;
    const void *return_address;
};

#define OS_CALLER() ((struct os_caller){__builtin_frame_address(0), __builtin_return_address(0)})

/* Loads the unwinder, which may call malloc. `cache` is zeroed. False if there is none. */
bool os_unwind_start(void *cache);

/* Promises that os_unwind will be called from every malloc, the loader's too. That tells it when
 * code may have been replaced, so it can remember more. */
void os_unwind_sees_every_malloc(void);

/* Stores return addresses, innermost first, and returns how many. It leaves out the collector's
 * own, and those that started the thread, as far as it can tell them. It may call malloc. */
size_t os_unwind(struct os_caller caller, uintptr_t *frames, size_t most);

#endif
