#include "src/thread/summons.h"

#include "os/process.h"
#include "os/sync.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/thread/safepoint.h"

#define SPIN_TIME (20 * MICROSECOND)
#define GRACE (100 * MICROSECOND)
#define FIRST_NAP (200 * MICROSECOND)
#define LONGEST_NAP (20 * MILLISECOND)
#define TIME_TO_ANSWER (100 * MILLISECOND) /* of the thread's own running */

/* How long to wait, since the last answer from anyone. */
#define PATIENCE_WHEN_DEAF (5 * MILLISECOND)
#define PATIENCE_WHEN_HOPELESS (20 * MILLISECOND)
#define PATIENCE SECOND
#define PATIENCE_WHEN_STARVED (20 * SECOND)

static bool wake_is_due;

static bool has_answered(const struct thread *thread)
{
    return AO_int_load_acquire(&thread->state) != THREAD_REQUESTED;
}

void summons_serve(struct summons *summons, struct thread *thread)
{
    thread->stopped = true;
    if (thread_state_change(&thread->state, EVENT_REQUEST).duty != DUTY_AWAIT_ANSWER)
        return;
    AO_int_fetch_and_add1(&rendezvous.unanswered);
    thread->next_awaited = summons->awaited;
    summons->awaited = thread;
}

void summons_dismiss(struct thread *thread)
{
    enum thread_duty duty = thread_state_change(&thread->state, EVENT_RESUME).duty;
    if (duty == DUTY_EXCUSE)
        AO_int_fetch_and_sub1(&rendezvous.unanswered);
    if (duty == DUTY_RELEASE)
        os_resume(&thread->os);
    wake_is_due |= duty == DUTY_WAKE || duty == DUTY_RELEASE;
    if (duty != DUTY_EXCUSE) {
        thread->silent = false;
        thread->locked_out_since = 0;
    }
    thread->stopped = false;
}

bool summons_wake(void)
{
    if (!wake_is_due)
        return false;
    wake_is_due = false;
    AO_int_fetch_and_add1_full(&rendezvous.resumptions);
    os_wake_all(&rendezvous.resumptions);
    return true;
}

/* A main thread that has exited stays in the kernel's list for good, so it keeps a record. */
static void bury(struct thread *thread)
{
    summons_dismiss(thread);
    if (thread->os.id == os_process_id()) {
        cache_destroy(&thread->cache);
        thread->role = ROLE_HELPER;
    } else {
        thread_remove(thread);
    }
}

/* Either this sees the thread's answer, or the thread sees `being_signalled`. */
static bool signal_unless_answered(struct thread *thread)
{
    /* A stranger's handle may be that of an earlier thread, since nothing reports its end. */
    struct os_thread target = {thread->os.id, thread->role == ROLE_MUTATOR ? thread->os.handle : 0};
    AO_int_store(&thread->being_signalled, true);
    AO_nop_full();
    bool done = has_answered(thread) || os_suspend(&target, thread);
    AO_int_store_release(&thread->being_signalled, false);
    return done;
}

static void signal_awaited(struct summons *summons)
{
    os_suspend_prepare(&safepoint_callbacks);
    for (struct thread **link = &summons->awaited, *thread; (thread = *link) != NULL;) {
        thread->unreachable = !signal_unless_answered(thread);
        if (thread->unreachable && os_thread_condition(thread->os.id) == OS_THREAD_GONE) {
            *link = thread->next_awaited;
            bury(thread);
        } else {
            link = &thread->next_awaited;
        }
    }
}

/* A thread that only allocates and frees never leaves the fast paths, so it is sent off them. It
 * may undo that just before it sees the request, so once is not enough. */
static void divert_awaited(const struct summons *summons)
{
    for (struct thread *thread = summons->awaited; thread != NULL; thread = thread->next_awaited)
        if (!has_answered(thread))
            cache_divert(&thread->cache);
}

/* True once everyone has answered. */
static bool wait_for(struct summons *summons, uint64_t duration)
{
    for (uint64_t start = os_now();;) {
        unsigned unanswered = AO_int_load_acquire(&rendezvous.unanswered);
        while (summons->awaited != NULL && has_answered(summons->awaited))
            summons->awaited = summons->awaited->next_awaited;
        uint64_t waited = os_now() - start;
        if (summons->awaited == NULL || waited >= duration)
            return summons->awaited == NULL;
        if (waited < SPIN_TIME)
            os_relax();
        else
            os_wait(&rendezvous.unanswered, unanswered, duration - waited);
    }
}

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

static void give_up_on(struct thread *thread, enum os_thread_condition condition)
{
    if (is_locked_out(condition)) {
        if (thread->locked_out_since == 0)
            thread->locked_out_since = os_now();
        if (os_now() - thread->locked_out_since < PATIENCE)
            return;
    }
    thread->silent = true;
    name_once(thread);
}

static void give_up(const struct summons *summons, uint64_t waited)
{
    for (struct thread *thread = summons->awaited; thread != NULL; thread = thread->next_awaited) {
        if (has_answered(thread))
            continue;
        enum os_thread_condition condition = os_thread_condition(thread->os.id);
        if (waited > patience_with(thread, condition))
            give_up_on(thread, condition);
    }
}

/* Whether a late thread may be asleep on a lock whose holder has stopped. */
static bool may_await_stopped_thread(const struct thread *thread,
                                     enum os_thread_condition condition)
{
    return cannot_be_signalled(thread, condition) ||
           (settings.suspension == SUSPEND_COOPERATIVE && condition != OS_THREAD_RUNNABLE);
}

/* How long the thread that everyone waits for had run, when it was first found to be late. */
struct stopwatch {
    const struct thread *thread;
    uint64_t start;
};

/* On a busy machine a thread may wait seconds for a processor. That is no fault of its own. */
static bool is_starved(struct stopwatch *stopwatch, const struct thread *thread)
{
    uint64_t running_time = os_thread_running_time(thread->os.id);
    if (stopwatch->thread != thread)
        *stopwatch = (struct stopwatch){thread, running_time};
    return running_time - stopwatch->start < TIME_TO_ANSWER;
}

/* A thread that is ending may wait for a lock of the system's, whose holder is ending too and waits
 * for the heap's. Where a stop takes no signal, nothing is lost by stopping it from outside. */
static bool must_be_helped(const struct thread *thread)
{
    return settings.suspension == SUSPEND_COOPERATIVE && thread->leaving && os_suspend_signal() < 0;
}

static enum summons_outcome keep_watch(struct summons *summons)
{
    uint64_t nap = FIRST_NAP, last_progress = os_now();
    struct stopwatch stopwatch = {0};
    for (;; nap = min_size(2 * nap, LONGEST_NAP)) {
        if (settings.suspension == SUSPEND_COOPERATIVE)
            divert_awaited(summons);
        unsigned unanswered = AO_int_load(&rendezvous.unanswered);
        if (wait_for(summons, nap))
            return SUMMONS_ANSWERED;
        if (AO_int_load(&rendezvous.unanswered) != unanswered) {
            last_progress = os_now();
            continue;
        }
        struct thread *late = summons->awaited;
        if (must_be_helped(late)) {
            os_suspend_prepare(&safepoint_callbacks);
            signal_unless_answered(late);
            nap = FIRST_NAP / 2;
        }
        enum os_thread_condition condition = os_thread_condition(late->os.id);
        uint64_t waited = os_now() - last_progress;
        if (has_answered(late))
            continue;
        if (condition == OS_THREAD_GONE) {
            summons->awaited = late->next_awaited;
            bury(late);
            nap = FIRST_NAP / 2;
            continue;
        }
        if (!late->silent && !summons->is_last && waited > PATIENCE_WHEN_DEAF &&
            may_await_stopped_thread(late, condition))
            return SUMMONS_OBSTRUCTED;
        bool is_excused = condition == OS_THREAD_RUNNABLE && !late->silent &&
                          is_starved(&stopwatch, late) && waited < PATIENCE_WHEN_STARVED;
        if (!is_excused && waited > patience_with(late, condition)) {
            give_up(summons, waited);
            return SUMMONS_IGNORED;
        }
    }
}

enum summons_outcome summons_await(struct summons *summons)
{
    if (settings.suspension == SUSPEND_HYBRID) {
        divert_awaited(summons);
        wait_for(summons, GRACE);
    }
    if (summons->awaited == NULL)
        return SUMMONS_ANSWERED;
    if (settings.suspension != SUSPEND_COOPERATIVE)
        signal_awaited(summons);
    return keep_watch(summons);
}
