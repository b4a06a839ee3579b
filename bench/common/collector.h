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

/* Prints the number of collections and the longest and total pause as figures. */
void print_pauses(void);

#endif
