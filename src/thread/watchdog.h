/* How long to wait for a thread that is late to stop, and whether to name it. A thread that waits
 * for a processor, or briefly for libc, is not to blame. Everything here needs the heap lock. */
#ifndef SRC_THREAD_WATCHDOG_H
#define SRC_THREAD_WATCHDOG_H

#include "src/thread/thread.h"

/* One wait for answers. Start with zeros. */
struct watchdog {
    const struct thread *watched;
    uint64_t running_time; /* of that thread, when it was first found to be late */
};

/* `waited` is the time since the last answer from anyone. */

/* Whether the thread may be asleep on a lock whose holder has stopped, so that a new try is better
 * than waiting on. */
bool watchdog_advises_retry(const struct thread *thread, enum os_thread_condition condition,
                            uint64_t waited);

bool watchdog_despairs(struct watchdog *watchdog, const struct thread *thread,
                       enum os_thread_condition condition, uint64_t waited);

/* For each thread that has not answered a stop which is being given up. */
void watchdog_note_failure(struct thread *thread, uint64_t waited);

static inline void watchdog_note_answer(struct thread *thread)
{
    thread->silent = false;
    thread->locked_out_since = 0;
}

#endif
