/* What the system knows about threads. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include "os/compiler.h"
#include "os/range.h"

struct os_thread {
    uint32_t id;      /* the kernel's name for it */
    uintptr_t handle; /* the thread library's; 0 when only `id` is known */
};

struct os_thread os_thread_self(void);

/* All that the calling thread's stack can grow to. Empty when unknown. It may call malloc. */
struct range os_thread_stack(void);

/* The same for another thread, which is stopped. */
struct range os_thread_stack_of(const struct os_thread *thread);

/* Whether nobody can join the calling thread. It may call malloc. */
bool os_thread_is_detached(void);

/* Has `callback` run as late as possible when the calling thread exits. Every thread passes the
 * same one. It may call malloc. */
void os_thread_at_exit(void (*callback)(void));

/* Starts a detached thread that takes none of the program's signals. It may call malloc. */
bool os_thread_spawn(void *(*run)(void *), void *argument);

/* Asks that thread `id` run on another processor than the caller's. */
void os_thread_keep_apart(uint32_t id);

/* Called before the first use of os_thread_each_local, perhaps by several threads at once. It may
 * call malloc. */
void os_thread_locals_prepare(void);

/* Visits the thread-local data of a stopped thread, except what lies within `stack`. False when
 * the thread was stopped while its tables made no sense. */
bool os_thread_each_local(const struct os_thread *thread, struct range stack, range_visitor *visit,
                          void *context);

/* How many threads the process has: 0 when the system keeps no list for it, and SIZE_MAX when
 * there may be a list but counting failed. */
size_t os_thread_count(void);

/* False when the list could not be read to its end. */
bool os_thread_each(void (*visit)(uint32_t id, void *context), void *context);

#endif
