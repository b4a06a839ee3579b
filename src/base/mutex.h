/* A lock in one word, which needs no set-up and can be reset in the child of a fork. */
#ifndef SRC_BASE_MUTEX_H
#define SRC_BASE_MUTEX_H

#include "os/alone.h"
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

/* A lone thread needs no atomic instruction. It still leaves the word as others would expect, in
 * case it starts one while it holds the lock. */
static inline bool mutex_try_lock(struct mutex *mutex)
{
    if (OS_THREAD_IS_ALONE && mutex->word == MUTEX_OPEN) {
        mutex->word = MUTEX_HELD;
        AO_compiler_barrier();
        return true;
    }
    return AO_int_compare_and_swap_acquire(&mutex->word, MUTEX_OPEN, MUTEX_HELD);
}

static inline void mutex_lock(struct mutex *mutex)
{
    if (UNLIKELY(!mutex_try_lock(mutex)))
        mutex_lock_slowly(mutex, mutex_sleep);
}

static inline void mutex_unlock(struct mutex *mutex)
{
    if (OS_THREAD_IS_ALONE) {
        AO_int_store_release(&mutex->word, MUTEX_OPEN);
    } else if (UNLIKELY(!AO_int_compare_and_swap_release(&mutex->word, MUTEX_HELD, MUTEX_OPEN))) {
        AO_int_store_release(&mutex->word, MUTEX_OPEN);
        os_wake_one(&mutex->word);
    }
}

#endif
