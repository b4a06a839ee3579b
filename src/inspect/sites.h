/* A site is a call stack that has allocated. Each is stored once, for good, and has a number. */
#ifndef SRC_INSPECT_SITES_H
#define SRC_INSPECT_SITES_H

#include "os/unwind.h"
#include "src/base/basics.h"

enum { SITE_UNKNOWN = 0 };

/* Call it without the heap lock, any number of times. False if there are no call stacks. */
bool sites_start(void);

/* Sends every allocation down the slow path, for good. Hold the heap lock. */
void sites_close_fast_path(void);

/* The site of the calling thread, to a depth that GC_STACK_DEPTH overrides. */
uint32_t site_of(struct os_caller caller, size_t usual_depth);

struct call_stack {
    const uintptr_t *frames; /* return addresses, innermost first */
    size_t depth;
};

/* Hold the heap lock. The frames move when anything is allocated. */
struct call_stack site_stack(uint32_t site);

#endif
