/* A thread's `handle` is the address of its environment block, which lasts as long as it does. */
#ifndef OS_WINDOWS_TASKS_H
#define OS_WINDOWS_TASKS_H

#include "os/thread.h"
#include "os/windows/system.h"

/* A handle that allows suspension, or NULL. An id that has passed to another process has none. */
HANDLE thread_open(uint32_t id);

/* False if the thread has ended, or will not say. */
bool thread_identify(HANDLE thread, struct os_thread *identity);

/* The part of its present stack that the thread has never reached. It cannot be read. */
struct range thread_unused_stack(const struct os_thread *thread);

#endif
