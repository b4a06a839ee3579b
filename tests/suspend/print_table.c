/* Prints the library's table of transitions in Promela, for protocol.pml. */
#include "src/thread/state.h"

#include <stdio.h>

#define NAME(constant) [constant] = #constant

static const char *const states[THREAD_STATE_COUNT] = {
    NAME(THREAD_RUNNING),     NAME(THREAD_REQUESTED), NAME(THREAD_PARKED),
    NAME(THREAD_INTERRUPTED), NAME(THREAD_BLOCKED),   NAME(THREAD_HELD),
};

static const char *const events[THREAD_EVENT_COUNT] = {
    NAME(EVENT_REQUEST),   NAME(EVENT_RESUME), NAME(EVENT_POLL),
    NAME(EVENT_INTERRUPT), NAME(EVENT_BLOCK),  NAME(EVENT_UNBLOCK),
};

static const char *const duties[] = {
    NAME(DUTY_IMPOSSIBLE), NAME(DUTY_NONE), NAME(DUTY_AWAIT_ANSWER),
    NAME(DUTY_EXCUSE),     NAME(DUTY_WAKE), NAME(DUTY_RELEASE),
    NAME(DUTY_ANSWER),     NAME(DUTY_WAIT), NAME(DUTY_ANSWER_AND_WAIT),
};

static void define_all(const char *const *names, size_t count)
{
    for (size_t value = 0; value < count; value++)
        printf("#define %s %zu\n", names[value], value);
}

int main(void)
{
    define_all(states, COUNT_OF(states));
    define_all(events, COUNT_OF(events));
    define_all(duties, COUNT_OF(duties));
    puts("inline change(word, event, result) {\n  d_step { if");
    for (size_t state = 0; state < THREAD_STATE_COUNT; state++) {
        for (size_t event = 0; event < THREAD_EVENT_COUNT; event++) {
            struct thread_transition transition = thread_transitions[state][event];
            if (transition.duty != DUTY_IMPOSSIBLE)
                printf("  :: word == %s && event == %s -> word = %s; result = %s\n", states[state],
                       events[event], states[transition.next], duties[transition.duty]);
        }
    }
    puts("  :: else -> assert(false)\n  fi }\n}");
    return 0;
}
