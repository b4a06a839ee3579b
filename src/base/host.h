/* How the collector came into the process. Each library defines `host` once. */
#ifndef SRC_BASE_HOST_H
#define SRC_BASE_HOST_H

#include "src/base/managed.h"

struct host {
    /* The program never agreed to any rules, so the wider ones of docs/preload.md apply. */
    bool replaces_malloc;
    /* NULL, unless the heap belongs to one. */
    const struct managed_runtime *managed;
    /* May be NULL. Runs under the heap lock, when the collector has set itself up. */
    void (*start)(void);
    /* May be NULL. Runs next, without the lock, and may allocate. */
    void (*started)(void);
    /* May be NULL. Takes the place of the scan of stacks and data segments: it hands its own to
     * roots_add, with the world stopped. Returns NULL, or why some cannot be seen. */
    const char *(*find_roots)(void);
};

INTERNAL const struct host host;

#endif
