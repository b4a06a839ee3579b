/* What the entry points share. */
#ifndef SRC_API_ENTRY_H
#define SRC_API_ENTRY_H

#include "src/base/client.h"
#include "src/base/log.h"
#include "src/collect/collector.h"
#include "src/collect/startup.h"
#include "src/collect/upkeep.h"
#include "src/thread/heap_lock.h"

/* Starts the collector if need be, and takes the heap lock. If there was no memory to start with,
 * the caller finds an empty heap, and tables that cannot grow. */
static inline void api_lock(void)
{
    startup_ensure();
    heap_lock();
}

/* The same for a call that may collect, which only a registered thread can. */
static inline void api_lock_attached(void)
{
    startup_attach();
    api_lock();
}

static inline struct range api_range(const void *start, const void *end)
{
    return (struct range){(uintptr_t)start, (uintptr_t)end};
}

/* These two end the program, naming `caller`, if the argument is not what it should be. */

static inline unsigned api_kind(int kind, const char *caller)
{
    if (UNLIKELY(!kind_exists((unsigned)kind)))
        log_fatal("%s: there is no kind %d", caller, kind);
    return (unsigned)kind;
}

static inline struct object api_object(const void *address, const char *caller)
{
    struct object object;
    if (UNLIKELY(!object_find((uintptr_t)address, &object)))
        log_fatal("%s(%p): the address is not in an object", caller, address);
    return object;
}

/* Returns the new kind's number. With no room for another, it ends the program. */
unsigned api_add_kind(struct kind kind);

#endif
