#include "src/base/mutex.h"

/* Most holders leave within a microsecond or two, which is less than a sleep costs. */
enum { SPINS = 200 };

void mutex_sleep(const volatile unsigned *word, unsigned expected)
{
    os_wait(word, expected, OS_FOREVER);
}

void mutex_lock_slowly(struct mutex *mutex, mutex_sleeper *sleep)
{
    for (int spin = 0; spin < SPINS; spin++) {
        os_relax();
        if (AO_int_load(&mutex->word) == MUTEX_OPEN && mutex_try_lock(mutex))
            return;
    }
    /* Others may be asleep too, so whoever gets the lock from here on must wake one. */
    for (;;) {
        unsigned seen = AO_int_load(&mutex->word);
        if (seen != MUTEX_AWAITED &&
            !AO_int_compare_and_swap_acquire(&mutex->word, seen, MUTEX_AWAITED))
            continue;
        if (seen == MUTEX_OPEN)
            return;
        sleep(&mutex->word, MUTEX_AWAITED);
    }
}
