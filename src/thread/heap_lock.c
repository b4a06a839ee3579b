#include "src/thread/heap_lock.h"

#include "src/thread/safepoint.h"

struct heap_mutex heap_mutex;

static void sleep_as_blocked(const volatile unsigned *word, unsigned expected)
{
    struct thread *self = thread_self();
    if (self == NULL) {
        mutex_sleep(word, expected);
        return;
    }
    region_enter(self, 0, REGION_OF_LOCK);
    if (self->region.entered)
        os_wait_undisturbed(word, expected);
    else
        mutex_sleep(word, expected);
    /* A thread that is suspended on its own will wait below, so it must pass its turn on. */
    if (AO_int_load(&self->state) == THREAD_HELD)
        os_wake_one(word);
    region_leave(self);
}

void heap_lock_slowly(void)
{
    mutex_lock_slowly(&heap_mutex.mutex, sleep_as_blocked);
    current.lock_depth++;
}
