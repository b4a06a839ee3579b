/* A thread's part in stopping the world: one atomic word, and one table for all three ways of
 * suspension. This file decides; its callers do the waiting and the signalling. */
#ifndef SRC_THREAD_STATE_H
#define SRC_THREAD_STATE_H

#include "src/base/basics.h"

enum thread_state {
    THREAD_RUNNING,
    THREAD_REQUESTED,   /* running, and asked to stop */
    THREAD_PARKED,      /* stopped at a poll, or on its way out of a blocking region */
    THREAD_INTERRUPTED, /* stopped by signal */
    THREAD_BLOCKED,     /* in a blocking region, with its registers saved */
    THREAD_HELD,        /* the same, and it may not leave */
    THREAD_STATE_COUNT,
};

enum thread_event {
    /* by the collector */
    EVENT_REQUEST,
    EVENT_RESUME,
    /* by the thread */
    EVENT_POLL,
    EVENT_INTERRUPT,
    EVENT_BLOCK,
    EVENT_UNBLOCK,
    THREAD_EVENT_COUNT,
};

/* What the one who raised the event must do next. */
enum thread_duty {
    DUTY_IMPOSSIBLE, /* the event cannot happen in that state */
    DUTY_NONE,
    DUTY_AWAIT_ANSWER,    /* the thread has yet to stop */
    DUTY_EXCUSE,          /* its answer will now never come */
    DUTY_WAKE,            /* it is waiting for its state to change */
    DUTY_RELEASE,         /* the same, and undo its interruption */
    DUTY_ANSWER,          /* tell the collector */
    DUTY_WAIT,            /* wait for the state to change */
    DUTY_ANSWER_AND_WAIT, /* both */
};

struct thread_transition {
    enum thread_state next;
    enum thread_duty duty;
};

INTERNAL const struct thread_transition thread_transitions[THREAD_STATE_COUNT][THREAD_EVENT_COUNT];

/* Applies the table atomically. It orders all of the caller's other memory accesses. */
static inline struct thread_transition thread_state_change(volatile unsigned *state,
                                                           enum thread_event event)
{
    for (;;) {
        unsigned seen = AO_int_load_acquire(state);
        struct thread_transition transition = thread_transitions[seen][event];
        if (transition.duty == DUTY_IMPOSSIBLE)
            __builtin_trap();
        if (transition.next == seen || AO_int_compare_and_swap_full(state, seen, transition.next))
            return transition;
    }
}

/* The same, but only if the event entails no duty. */
static inline bool thread_state_change_if_free(volatile unsigned *state, enum thread_event event)
{
    unsigned seen = AO_int_load_acquire(state);
    struct thread_transition transition = thread_transitions[seen][event];
    return transition.duty == DUTY_NONE &&
           AO_int_compare_and_swap_full(state, seen, transition.next);
}

#endif
