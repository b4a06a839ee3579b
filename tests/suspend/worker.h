/* A second thread that keeps a batch of objects on its stack, and takes one step again and again.
 */
#ifndef TESTS_SUSPEND_WORKER_H
#define TESTS_SUSPEND_WORKER_H

#include "tests/support/cases.h"

struct worker {
    void (*step)(void);
    pthread_t thread;
    struct watch *_Atomic watch;
    atomic_size_t steps;
    atomic_bool dismissed;
};

/* Returns when the thread has its objects. */
struct worker *worker_start(void (*step)(void));
void worker_join(struct worker *worker);

/* Checks that a stop holds the worker still, that collections complete and keep its objects, and
 * that it runs on afterwards. */
void check_worker_stops(struct worker *worker);

/* Starts a worker, checks that, and joins it. */
void check_stops_with(void (*step)(void));

void poll_once(void);
void sleep_in_region(void);

#endif
