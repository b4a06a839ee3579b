/* Asking some threads to stop, waiting for their answers, and letting them go. The three ways of
 * suspension differ only in when a running thread is signalled: at once, after a short grace, or
 * never. Everything here needs the heap lock. */
#ifndef SRC_THREAD_SUMMONS_H
#define SRC_THREAD_SUMMONS_H

#include "src/thread/thread.h"

struct summons {
    bool is_last;           /* the caller will not try again */
    struct thread *awaited; /* start with none */
};

enum summons_outcome {
    SUMMONS_ANSWERED,
    SUMMONS_OBSTRUCTED, /* a thread may be waiting for one that has stopped; never if `is_last` */
    SUMMONS_IGNORED,    /* the collector has given up on a thread */
};

void summons_serve(struct summons *summons, struct thread *thread);

/* It removes the records of threads that turn out to have ended. */
enum summons_outcome summons_await(struct summons *summons);

/* Lets a thread go, whether or not it has answered. It may sleep on until summons_wake. */
void summons_dismiss(struct thread *thread);

/* Returns whether any thread was waiting. */
bool summons_wake(void);

#endif
