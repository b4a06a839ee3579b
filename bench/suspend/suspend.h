/* The parts of the suspension benchmark: a crew of threads, and the jobs that they can do. */
#ifndef BENCH_SUSPEND_H
#define BENCH_SUSPEND_H

#include "bench/suspend/annotations.h"

/* blocking.c */

/* From now on the calls are made outside any blocking region, as in an unannotated program. */
void omit_blocking_regions(void);
/* Returns false at the end of the stream. */
bool receive_byte(int descriptor, unsigned char *byte);
/* May end early. */
void sleep_ms(int milliseconds);
uint64_t interrupted_calls(void);

/* timer.c */

/* A run lasts until it has had both its time and its collections. */
void set_timer(double seconds, unsigned fewest_collections);
/* Only the first call counts. */
void start_timer(void);
bool timer_started(void);
bool time_is_up(void);
uint64_t timed_ns(void);

/* crew.c */

/* Works until the time is up, and returns the number of operations done. */
typedef uint64_t Job(int descriptor);

/* The new thread waits, blocked, until the crew is released. */
void hire(Job *job, int descriptor);
void await_crew(void);
/* Returns when the timer has started, which the last thread to wake sees to. */
void release_crew(void);
/* Returns the sum of the threads' operations. */
uint64_t join_crew(void);

/* jobs.c and server.c */

void hire_allocators(size_t count);
void hire_loopers(size_t count);
/* Workers with a loopback connection each, and one client that calls on them in turn. */
void hire_servers(size_t count);
/* One operation of an allocator. Returns the sum of the numbers up to `length`. */
uint64_t sum_new_list(size_t length);

#endif
