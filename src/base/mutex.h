/* A lock in one word, which needs no set-up and can be reset in the child of a fork. */
#ifndef SRC_BASE_MUTEX_H
#define SRC_BASE_MUTEX_H

#include "os/sync.h"
#include "src/base/basics.h"

enum { MUTEX_OPEN, MUTEX_HELD, MUTEX_AWAITED };

struct mutex {
    volatile unsigned word;
};

/* Sleeps while `*word` is `expected`. */
typedef void mutex_sleeper(const volatile unsigned *word, unsigned expected);

void mutex_lock_slowly(struct mutex *mutex, mutex_sleeper *sleep);
void mutex_sleep(const volatile unsigned *word, unsigned expected);

static inline bool mutex_try_lock(struct mutex *mutex)
{
    return AO_int_compare_and_swap_acquire(&mutex->word, MUTEX_OPEN, MUTEX_HELD);
}

static inline void mutex_lock(struct mutex *mutex)
{
    if (UNLIKELY(!mutex_try_lock(mutex)))
        mutex_lock_slowly(mutex, mutex_sleep);
}

static inline void mutex_unlock(struct mutex *mutex)
{
    if (UNLIKELY(!AO_int_compare_and_swap_release(&mutex->word, MUTEX_HELD, MUTEX_OPEN))) {
        AO_int_store_release(&mutex->word, MUTEX_OPEN);
        os_wake_one(&mutex->word);
    }
}

#endif
