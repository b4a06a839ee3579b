/* A little of everything that a program does to a collector: threads that come and go, forks,
 * libraries, finalizers and links. It checks every object that it keeps, and accepts a NULL. */
#ifndef TESTS_HARDENING_WORKLOAD_H
#define TESTS_HARDENING_WORKLOAD_H

#include "tests/support/test.h"

struct workload_totals {
    atomic_size_t bytes;     /* allocated */
    atomic_size_t refusals;  /* allocations that returned NULL */
    atomic_size_t finalized; /* objects */
};

extern struct workload_totals workload_totals;

/* `allocator` is "GC_malloc", or "malloc" where libgc-preload is loaded. */
void workload_start(const char *allocator, uint64_t seed);

/* Allocates some megabytes. What is live afterwards stays about the same from round to round. */
void workload_round(void);

/* Checks all that is still kept. */
void workload_finish(void);

#endif
