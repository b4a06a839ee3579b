/* The protocol that stops the world, as in src/thread/safepoint.c and summons.c. table.pml is
 * printed from src/thread/state.c, and its `change` asserts that no impossible event happens.
 *
 * The collector stops the threads again and again. It may give up on a stop at any time, which
 * leaves late signals and late answers behind. The threads run, poll and block as they please.
 * Spin checks, over every interleaving, that:
 *
 *   no thread runs the program's code while the world is stopped;
 *   no signal arrives during a blocking call, unless a stop was given up;
 *   nobody sleeps for ever. The waits here have no timeout, so a lost wake-up is a deadlock. */
#include "table.pml"

#define PREEMPTIVE 0
#define COOPERATIVE 1
#define HYBRID 2

#define THREADS 2
#define STOPS 2
#define COLLECTOR THREADS

byte state[THREADS];
bit being_signalled[THREADS];
bit pending[THREADS]; /* a signal */
bit asleep[THREADS + 1];
short unanswered;
byte resumptions;
bit stop_requested;

bit world_stopped;
bit in_program[THREADS];
bit in_call[THREADS];
bit gave_up; /* on some stop, whose signal may come late */
bit finished;

inline futex_wait(me, word, expected) {
    atomic { asleep[me] = (word == expected); !asleep[me] }
}

inline answer() {
    d_step { unanswered--; seen = unanswered }
    if
    :: seen == 0 -> asleep[COLLECTOR] = 0
    :: else -> seen = 0
    fi
}

inline wait_while(stopped) {
    do
    :: seen = resumptions;
       if
       :: state[me] == stopped -> futex_wait(me, resumptions, seen)
       :: else -> break
       fi
    od;
    seen = 0
}

/* Returning from a handler delivers any signal that came meanwhile. */
inline take_signals() {
    do
    :: pending[me] ->
       d_step { pending[me] = 0; in_program[me] = 0 }
       change(state[me], EVENT_INTERRUPT, duty);
       if
       :: duty == DUTY_ANSWER_AND_WAIT -> answer(); wait_while(THREAD_INTERRUPTED)
       :: else
       fi
    :: else -> break
    od;
    duty = 0
}

/* Signals are deferred in here, so none is taken until the end. */
inline carry_out(event) {
    change(state[me], event, duty);
    if
    :: duty == DUTY_ANSWER || duty == DUTY_ANSWER_AND_WAIT -> answer()
    :: else
    fi;
    if
    :: duty == DUTY_WAIT || duty == DUTY_ANSWER_AND_WAIT -> wait_while(THREAD_PARKED)
    :: duty == DUTY_ANSWER -> !being_signalled[me]
    :: else
    fi;
    if
    :: duty != DUTY_NONE -> take_signals()
    :: else
    fi
}

inline back_to_program() {
    d_step { in_program[me] = 1; duty = 0; assert(!world_stopped) }
}

proctype Thread(byte me) {
    byte duty;
    short seen;
    do
    :: pending[me] -> take_signals(); back_to_program()
    :: stop_requested && state[me] == THREAD_REQUESTED ->
       in_program[me] = 0; carry_out(EVENT_POLL); back_to_program()
    :: !finished ->
       in_program[me] = 0;
       carry_out(EVENT_BLOCK);
       d_step { in_call[me] = 1; assert(!pending[me] || gave_up) }
       d_step { in_call[me] = 0; duty = 0 }
       carry_out(EVENT_UNBLOCK);
       back_to_program()
    :: finished -> break
    od
}

inline signal_awaited() {
    for (i : 0 .. THREADS - 1) {
        if
        :: awaited[i] ->
           being_signalled[i] = 1;
           if
           :: state[i] == THREAD_REQUESTED -> d_step { pending[i] = 1; assert(!in_call[i]) }
           :: else
           fi;
           being_signalled[i] = 0
        :: else
        fi
    }
}

/* It reads the count, then the states, and sleeps only if the count is still the same. */
inline await_answers() {
    i = 0;
    do
    :: seen = unanswered;
       do
       :: i < THREADS && (!awaited[i] || state[i] != THREAD_REQUESTED) -> i++
       :: else -> break
       od;
       if
       :: i == THREADS -> break
       :: i < THREADS -> futex_wait(COLLECTOR, unanswered, seen)
       :: i < THREADS -> gave_up = 1; break
       fi
    od;
    seen = 0
}

inline dismiss_all() {
    stop_requested = 0;
    for (i : 0 .. THREADS - 1) {
        change(state[i], EVENT_RESUME, duty);
        d_step {
            unanswered = unanswered - (duty == DUTY_EXCUSE);
            wake_is_due = wake_is_due || duty == DUTY_WAKE || duty == DUTY_RELEASE;
            awaited[i] = 0;
            duty = 0
        }
    }
    if
    :: wake_is_due ->
       resumptions++;
       d_step { for (i : 0 .. THREADS - 1) { asleep[i] = 0 }; wake_is_due = 0 }
    :: else
    fi
}

init {
    byte stop, i, duty;
    short seen;
    bit awaited[THREADS], wake_is_due;
    atomic { for (i : 0 .. THREADS - 1) { in_program[i] = 1; run Thread(i) } }
    for (stop : 1 .. STOPS) {
        stop_requested = (MODE != PREEMPTIVE);
        for (i : 0 .. THREADS - 1) {
            change(state[i], EVENT_REQUEST, duty);
            d_step {
                awaited[i] = (duty == DUTY_AWAIT_ANSWER);
                unanswered = unanswered + awaited[i];
                duty = 0
            }
        }
        if
        :: MODE != COOPERATIVE -> signal_awaited()
        :: MODE != PREEMPTIVE
        fi;
        await_answers();
        if
        :: i == THREADS ->
           d_step { for (i : 0 .. THREADS - 1) { assert(!in_program[i]) }; world_stopped = 1 }
           world_stopped = 0
        :: else
        fi;
        dismiss_all()
    }
    finished = 1;
    _nr_pr == 1;
    assert(unanswered == 0)
}
