/* Threads that are suspended, and their registers. Whoever calls these holds the heap lock. */
#ifndef OS_WINDOWS_HOLDS_H
#define OS_WINDOWS_HOLDS_H

#include "os/suspend.h"

/* Suspends another thread until os_resume. NULL if it cannot. */
const struct os_interruption *hold_take(uint32_t id);

/* NULL unless the thread is held. */
const struct os_interruption *hold_on(uint32_t id);

#endif
