#include "src/thread/summons.h"

#include "os/process.h"
#include "os/sync.h"
#include "src/base/settings.h"
#include "src/thread/safepoint.h"
#include "src/thread/watchdog.h"

#define SPIN_TIME (20 * MICROSECOND)
#define GRACE (100 * MICROSECOND)
#define FIRST_NAP (200 * MICROSECOND)
#define LONGEST_NAP (20 * MILLISECOND)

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
    if (duty != DUTY_EXCUSE)
        watchdog_note_answer(thread);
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

static void give_up(const struct summons *summons, uint64_t waited)
{
    for (struct thread *thread = summons->awaited; thread != NULL; thread = thread->next_awaited)
        if (!has_answered(thread))
            watchdog_note_failure(thread, waited);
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
    struct watchdog watchdog = {0};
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
        } else if (!summons->is_last && watchdog_advises_retry(late, condition, waited)) {
            return SUMMONS_OBSTRUCTED;
        } else if (watchdog_despairs(&watchdog, late, condition, waited)) {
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
