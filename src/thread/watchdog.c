#include "src/thread/watchdog.h"

#include "os/sync.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"

#define TIME_TO_ANSWER (100 * MILLISECOND) /* of the thread's own running */

#define PATIENCE_WHEN_DEAF (5 * MILLISECOND)
#define PATIENCE_WHEN_HOPELESS (20 * MILLISECOND)
#define PATIENCE SECOND
#define PATIENCE_WHEN_STARVED (20 * SECOND)

static void name_once(struct thread *thread)
{
    if (thread->reported)
        return;
    thread->reported = true;
    char activity[96], place[256] = "";
    os_thread_describe(thread->os.id, activity, sizeof activity);
    if (settings.suspension != SUSPEND_COOPERATIVE) {
        log_line("thread %u (%s) did not answer the request to stop", thread->os.id, activity);
        return;
    }
    if (thread->last_poll != 0)
        os_code_describe(thread->last_poll, place, sizeof place);
    log_problem("thread %u (%s) has not reached a poll%s%s; nothing is reclaimed until it polls or "
                "enters a blocking region",
                thread->os.id, activity, thread->last_poll != 0 ? "; it was last seen at " : "",
                place);
}

/* The program's own waits are regions, so this one is for a lock of libc's. Its holder may be in
 * malloc, where it waits for the heap lock or is the very thread that collects. The wait then ends
 * only after the stop has, and is no fault of the program's. */
static bool is_locked_out(enum os_thread_condition condition)
{
    return settings.suspension == SUSPEND_COOPERATIVE && host.replaces_malloc &&
           (condition == OS_THREAD_LOCKED || condition == OS_THREAD_DEAF);
}

/* libc blocks every signal as a thread starts and ends, and then takes locks. */
static bool cannot_be_signalled(const struct thread *thread, enum os_thread_condition condition)
{
    return settings.suspension != SUSPEND_COOPERATIVE &&
           (condition == OS_THREAD_DEAF || thread->unreachable);
}

static uint64_t patience_with(const struct thread *thread, enum os_thread_condition condition)
{
    if (cannot_be_signalled(thread, condition) || is_locked_out(condition))
        return PATIENCE_WHEN_DEAF;
    return thread->silent ? PATIENCE_WHEN_HOPELESS : PATIENCE;
}

bool watchdog_advises_retry(const struct thread *thread, enum os_thread_condition condition,
                            uint64_t waited)
{
    return !thread->silent && waited > PATIENCE_WHEN_DEAF &&
           (cannot_be_signalled(thread, condition) ||
            (settings.suspension == SUSPEND_COOPERATIVE && condition != OS_THREAD_RUNNABLE));
}

/* On a busy machine a thread may wait seconds for a processor. */
static bool is_starved(struct watchdog *watchdog, const struct thread *thread)
{
    uint64_t running_time = os_thread_running_time(thread->os.id);
    if (watchdog->watched != thread)
        *watchdog = (struct watchdog){thread, running_time};
    return running_time - watchdog->running_time < TIME_TO_ANSWER;
}

bool watchdog_despairs(struct watchdog *watchdog, const struct thread *thread,
                       enum os_thread_condition condition, uint64_t waited)
{
    if (condition == OS_THREAD_RUNNABLE && !thread->silent && is_starved(watchdog, thread))
        return waited > PATIENCE_WHEN_STARVED;
    return waited > patience_with(thread, condition);
}

void watchdog_note_failure(struct thread *thread, uint64_t waited)
{
    enum os_thread_condition condition = os_thread_condition(thread->os.id);
    if (waited <= patience_with(thread, condition))
        return;
    if (is_locked_out(condition)) {
        if (thread->locked_out_since == 0)
            thread->locked_out_since = os_now();
        if (os_now() - thread->locked_out_since < PATIENCE)
            return;
    }
    thread->silent = true;
    name_once(thread);
}
