/* Every pair of state and event. The expectations are written apart from the table, by event. */
#include "tests/unit/unit.h"

#include "src/thread/state.h"

#include <signal.h>
#include <stdlib.h>

static const struct thread_transition impossible = {0, DUTY_IMPOSSIBLE};

static struct thread_transition to(enum thread_state next, enum thread_duty duty)
{
    return (struct thread_transition){next, duty};
}

static struct thread_transition expected(enum thread_state state, enum thread_event event)
{
    const struct thread_transition ignored = to(state, DUTY_NONE);
    bool is_asked = state == THREAD_REQUESTED;
    bool can_act = state != THREAD_PARKED && state != THREAD_INTERRUPTED;
    switch (event) {
    case EVENT_REQUEST:
        return state == THREAD_RUNNING   ? to(THREAD_REQUESTED, DUTY_AWAIT_ANSWER)
               : state == THREAD_BLOCKED ? to(THREAD_HELD, DUTY_NONE)
                                         : impossible;
    case EVENT_RESUME:
        return is_asked                      ? to(THREAD_RUNNING, DUTY_EXCUSE)
               : state == THREAD_PARKED      ? to(THREAD_RUNNING, DUTY_WAKE)
               : state == THREAD_INTERRUPTED ? to(THREAD_RUNNING, DUTY_RELEASE)
               : state == THREAD_HELD        ? to(THREAD_BLOCKED, DUTY_NONE)
                                             : impossible;
    case EVENT_POLL:
        return is_asked ? to(THREAD_PARKED, DUTY_ANSWER_AND_WAIT) : can_act ? ignored : impossible;
    case EVENT_INTERRUPT:
        return is_asked                      ? to(THREAD_INTERRUPTED, DUTY_ANSWER_AND_WAIT)
               : state != THREAD_INTERRUPTED ? ignored
                                             : impossible;
    case EVENT_BLOCK:
        return is_asked                  ? to(THREAD_HELD, DUTY_ANSWER)
               : state == THREAD_RUNNING ? to(THREAD_BLOCKED, DUTY_NONE)
                                         : impossible;
    default:
        return state == THREAD_BLOCKED ? to(THREAD_RUNNING, DUTY_NONE)
               : state == THREAD_HELD  ? to(THREAD_PARKED, DUTY_WAIT)
               : can_act               ? ignored
                                       : impossible;
    }
}

static enum thread_state state_of(int pair)
{
    return pair / THREAD_EVENT_COUNT;
}

static enum thread_event event_of(int pair)
{
    return pair % THREAD_EVENT_COUNT;
}

START_TEST(possible_pair)
{
    struct thread_transition wanted = expected(state_of(_i), event_of(_i));
    unsigned word = state_of(_i);
    ck_assert_int_eq(thread_state_change(&word, event_of(_i)).duty, wanted.duty);
    ck_assert_int_eq(word, wanted.next);

    word = state_of(_i);
    bool is_free = wanted.duty == DUTY_NONE;
    ck_assert(thread_state_change_if_free(&word, event_of(_i)) == is_free);
    ck_assert_int_eq(word, is_free ? wanted.next : state_of(_i));
}

/* Which signal a trap raises depends on the processor. */
static void exit_trapped(int number)
{
    (void)number;
    _Exit(3);
}

START_TEST(impossible_pair_traps)
{
    unsigned word = state_of(_i);
    ck_assert(!thread_state_change_if_free(&word, event_of(_i)));
    signal(SIGILL, exit_trapped);
    signal(SIGTRAP, exit_trapped);
    thread_state_change(&word, event_of(_i));
}

void add_state_tests(TCase *tests)
{
    for (int pair = 0; pair < THREAD_STATE_COUNT * THREAD_EVENT_COUNT; pair++) {
        if (expected(state_of(pair), event_of(pair)).duty == DUTY_IMPOSSIBLE)
            tcase_add_loop_exit_test(tests, impossible_pair_traps, 3, pair, pair + 1);
        else
            tcase_add_loop_test(tests, possible_pair, pair, pair + 1);
    }
}
