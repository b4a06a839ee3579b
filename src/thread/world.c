/* Who must stop: every thread with a record, and then those that only the kernel knows of. */
#include "src/thread/world.h"

#include "os/process.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"
#include "src/thread/summons.h"

/* Long enough for a sleeping processor to wake, and for a thread to get somewhere. */
#define BREATHING_TIME (150 * MICROSECOND)

enum { MOST_ATTEMPTS = 10 };

static uint32_t process_id;
static bool is_stopped;
static AO_t breathing_until;

struct attempt {
    bool is_last;
    const char *failure;
    bool may_pass; /* the failure, once the stopped threads have run on a little */
};

void world_adopt_process(void)
{
    process_id = os_process_id();
}

bool world_is_stopped(void)
{
    return is_stopped;
}

static void nap(uint64_t duration)
{
    const unsigned never_changes = 0;
    os_wait(&never_changes, 0, duration);
}

static bool must_stop(const struct thread *thread)
{
    return thread != current.thread && thread_is_scanned(thread) && !thread->stopped;
}

static bool is_held_by_this_stop(const struct thread *thread)
{
    return thread->stopped && !thread->suspended;
}

static void stop_known_threads(struct attempt *attempt)
{
    struct summons summons = {.is_last = attempt->is_last};
    for_each_thread (thread)
        if (must_stop(thread))
            summons_serve(&summons, thread);
    enum summons_outcome outcome = summons_await(&summons);
    attempt->failure = outcome == SUMMONS_ANSWERED ? NULL : "a thread did not stop";
    attempt->may_pass = outcome == SUMMONS_OBSTRUCTED;
}

/* Counting is much quicker than listing. An exempt thread may have died unnoticed, though, and a
 * stranger would then make up the number. */
static bool all_threads_are_known(size_t count)
{
    size_t known = 0;
    for_each_thread (thread) {
        if (thread->role == ROLE_EXEMPT)
            return false;
        known++;
    }
    return known == count;
}

struct roll_call {
    size_t strangers;
    uint32_t first_stranger;
    bool out_of_memory;
};

static void note_thread(uint32_t id, void *context)
{
    struct roll_call *call = context;
    /* The caller has no record if there was no memory for one. */
    if (thread_with_id(id) != NULL || id == os_thread_self().id ||
        os_thread_condition(id) == OS_THREAD_GONE)
        return;
    if (call->strangers++ == 0)
        call->first_stranger = id;
    if (settings.suspension != SUSPEND_COOPERATIVE &&
        thread_add((struct os_thread){id, 0}, ROLE_STRANGER) == NULL)
        call->out_of_memory = true;
}

/* Most strangers are just starting or ending. One that two whole stops have found is there to stay.
 */
static void fail_for_stranger(struct attempt *attempt, uint32_t id)
{
    static uint32_t suspect, named;
    attempt->failure = "a thread that is not registered cannot be stopped cooperatively";
    attempt->may_pass = !attempt->is_last && id != named;
    if (!attempt->is_last)
        return;
    if (id == suspect && id != named) {
        char activity[96];
        os_thread_describe(id, activity, sizeof activity);
        log_problem("thread %u (%s) has never called the collector, so it cannot poll; nothing is "
                    "reclaimed while it lasts",
                    id, activity);
        named = id;
    }
    suspect = id;
}

/* Returns whether another is needed, since a stranger may start a thread before it stops. */
static bool call_roll(struct attempt *attempt)
{
    static const char unreadable[] = "the list of threads cannot be read";
    bool cooperative = settings.suspension == SUSPEND_COOPERATIVE;
    size_t harmless = cooperative ? AO_int_load_acquire(&rendezvous.newcomers) : 0;
    size_t count = os_thread_count();
    if (count == 0 && host.replaces_malloc)
        attempt->failure = unreadable;
    if (count == 0 || all_threads_are_known(count - harmless))
        return false;

    struct roll_call call = {0};
    if (!os_thread_each(note_thread, &call) || call.out_of_memory)
        attempt->failure = unreadable;
    else if (call.strangers <= harmless)
        return os_thread_count() != count; /* the listing can skip a thread if another exits */
    else if (cooperative)
        fail_for_stranger(attempt, call.first_stranger);
    else
        stop_known_threads(attempt);
    return attempt->failure == NULL;
}

static void announce_request(unsigned requested)
{
    /* Under preemption a poll would only race with the signal. */
    if (settings.suspension != SUSPEND_PREEMPTIVE)
        AO_int_store_release(&GC_stop_requested, requested);
}

static struct attempt try_to_stop(bool is_last)
{
    struct attempt attempt = {.is_last = is_last};
    announce_request(true);
    stop_known_threads(&attempt);
    bool strangers_count = settings.suspension != SUSPEND_COOPERATIVE || host.replaces_malloc;
    for (bool again = strangers_count && attempt.failure == NULL; again;)
        again = call_roll(&attempt);
    return attempt;
}

static void dismiss_all(void)
{
    announce_request(false);
    for_each_thread (thread)
        if (is_held_by_this_stop(thread))
            summons_dismiss(thread);
    if (summons_wake() || AO_int_load(&heap_mutex.mutex.word) == MUTEX_AWAITED)
        AO_store(&breathing_until, os_now() + BREATHING_TIME);
}

static void tell_client(GC_EventType event)
{
    if (client.on_thread_event != NULL)
        for_each_thread (thread)
            if (is_held_by_this_stop(thread) && thread->role == ROLE_MUTATOR)
                client.on_thread_event(event, (void *)thread_name(thread));
}

const char *world_stop(void)
{
    if (process_id != 0 && os_process_id() != process_id)
        return "this process was not made by fork";
    /* With no memory for a record, the caller may have been taken for a stranger. */
    struct thread *as_stranger =
        current.thread == NULL ? thread_with_id(os_thread_self().id) : NULL;
    if (as_stranger != NULL)
        thread_remove(as_stranger);
    struct attempt attempt;
    for (unsigned number = 1; (attempt = try_to_stop(number == MOST_ATTEMPTS)).may_pass; number++) {
        dismiss_all();
        nap(BREATHING_TIME << number);
    }
    is_stopped = attempt.failure == NULL;
    if (!is_stopped)
        AO_store(&breathing_until, os_now() + BREATHING_TIME);
    tell_client(GC_EVENT_THREAD_SUSPENDED);
    return attempt.failure;
}

void world_resume(void)
{
    is_stopped = false;
    tell_client(GC_EVENT_THREAD_UNSUSPENDED);
    dismiss_all();
}

void world_let_others_run(void)
{
    uint64_t remaining = excess_over(AO_load(&breathing_until), os_now());
    if (remaining > 0 && current.lock_depth == 0)
        nap(remaining);
}

static void stop_and_suspend(struct thread *thread)
{
    struct summons summons = {.is_last = true};
    announce_request(true);
    summons_serve(&summons, thread);
    bool answered = summons_await(&summons) == SUMMONS_ANSWERED;
    announce_request(false);
    thread->suspended = thread->stopped;
    if (!answered)
        world_resume_one(thread);
}

bool world_suspend_one(struct thread *thread)
{
    if (is_stopped)
        thread->suspended = thread->stopped;
    else if (must_stop(thread))
        stop_and_suspend(thread);
    /* It may have been woken to take the lock, and then it would have had to wake the next. */
    os_wake_all(&heap_mutex.mutex.word);
    return thread->suspended;
}

/* A blocked thread that has been asked to stop cannot leave its region. */
void world_suspend_self(struct thread *self)
{
    region_enter(self, 0, REGION_OF_CALL);
    if (AO_int_load(&self->state) == THREAD_BLOCKED) {
        summons_serve(&(struct summons){0}, self);
        self->suspended = true;
    }
    heap_unlock();
    region_leave(self);
}

void world_resume_one(struct thread *thread)
{
    if (!thread->suspended)
        return;
    thread->suspended = false;
    if (is_stopped)
        return;
    summons_dismiss(thread);
    summons_wake();
}
