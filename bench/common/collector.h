/* Starts whichever collector the loader chose, and times its pauses through its public events. */
#ifndef BENCH_COLLECTOR_H
#define BENCH_COLLECTOR_H

#include <pthread.h>

#define GC_THREADS
#include <gc.h>

#include "bench/common/support.h"

/*
 * Afterwards no allocation returns NULL: exhaustion ends the program. BENCH_START_MARKERS in the
 * environment starts the marker threads, which libgc otherwise leaves to threaded programs.
 */
void start_collector(void);

void forget_pauses(void);

/* Prints as figures the number of collections, the pauses, and the times to stop the world. */
void print_pauses(void);

#endif
