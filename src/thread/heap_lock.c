#include "src/thread/heap_lock.h"

#include "src/thread/safepoint.h"

struct heap_mutex heap_mutex;

/* It cannot go on before the lock is free, so a stop may count it as stopped, if every stack is
 * scanned. Its registers are in this frame. */
static NOINLINE void lock_as_newcomer(void)
{
    __builtin_unwind_init();
    AO_int_fetch_and_add1_full(&rendezvous.newcomers);
    mutex_lock_slowly(&heap_mutex.mutex, mutex_sleep);
    AO_int_fetch_and_sub1_full(&rendezvous.newcomers);
}

void heap_lock_slowly(void)
{
    if (current.thread == NULL)
        lock_as_newcomer();
    else if (thread_is_scanned(current.thread))
        mutex_lock_slowly(&heap_mutex.mutex, safepoint_sleep);
    else
        mutex_lock_slowly(&heap_mutex.mutex, mutex_sleep);
    current.lock_depth++;
}
