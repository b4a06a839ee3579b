/* Time, and waiting for a word to change. All of it is safe in a signal handler. */
#ifndef OS_SYNC_H
#define OS_SYNC_H

#include <stdint.h>

#define OS_FOREVER UINT64_MAX

/* Nanoseconds on a clock that never goes back. */
uint64_t os_now(void);

/* Sleeps while `*word` is `expected`, for `timeout_ns` at most. It may return early. */
void os_wait(const volatile unsigned *word, unsigned expected, uint64_t timeout_ns);

/* None of the program's handlers run on this thread between these two calls, and nor does a stop
 * interrupt it. The second takes what the first returned. */
uint64_t os_signals_defer(void);
void os_signals_restore(uint64_t before);

void os_wake_one(const volatile unsigned *word);
void os_wake_all(const volatile unsigned *word);

/* Offers this processor to another thread. */
void os_yield(void);

/* One turn of a loop that waits without sleeping. */
void os_relax(void);

#endif
