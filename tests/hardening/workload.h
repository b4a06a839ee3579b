/* A little of everything that a program does to a collector: threads that come and go, forks,
 * libraries, finalizers and links. It checks every object that it keeps. */
#ifndef TESTS_HARDENING_WORKLOAD_H
#define TESTS_HARDENING_WORKLOAD_H

#include "tests/hardening/chain.h"

extern atomic_size_t workload_finalized; /* objects */
extern bool workload_expects_refusals;   /* of memory, threads and libraries */

void workload_start(uint64_t seed);

/* Allocates some megabytes. What is live afterwards stays about the same from round to round. */
void workload_round(void);

/* Checks all that is still kept. */
void workload_finish(void);

#endif
