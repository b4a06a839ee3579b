/* The three ways of suspension differ only in when a running thread is signalled: at once, after a
 * short grace, or never. */
#include "src/thread/world.h"

#include "os/process.h"
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/log.h"
#include "src/base/settings.h"
#include "src/thread/heap_lock.h"
#include "src/thread/safepoint.h"

#define SPIN_TIME (20 * MICROSECOND)
#define GRACE (100 * MICROSECOND)
#define FIRST_NAP (200 * MICROSECOND)
#define LONGEST_NAP (20 * MILLISECOND)

/* How long to wait, since the last answer from anyone. */
#define PATIENCE_WHEN_HOPELESS (50 * MILLISECOND)
#define PATIENCE SECOND
#define PATIENCE_WHEN_STARVED (20 * SECOND)

static uint32_t process_id;
static bool has_stopped;

struct stop {
    struct thread *awaited;
};

void world_adopt_process(void)
{
    process_id = os_process_id();
}

bool world_has_stopped(void)
{
    return has_stopped;
}

static void tell_client(GC_EventType event, const struct thread *thread)
{
    if (client.on_thread_event != NULL && thread->role == ROLE_MUTATOR)
        client.on_thread_event(event, (void *)thread->os.handle);
}

static bool has_answered(const struct thread *thread)
{
    return AO_int_load_acquire(&thread->state) != THREAD_REQUESTED;
}

static void request(struct stop *stop, struct thread *thread)
{
    thread->stopped = has_stopped = true;
    if (thread_state_change(&thread->state, EVENT_REQUEST).duty != DUTY_AWAIT_ANSWER)
        return;
    AO_int_fetch_and_add1(&rendezvous.unanswered);
    thread->next_awaited = stop->awaited;
    stop->awaited = thread;
}

static void release(struct thread *thread)
{
    thread->stopped = false;
    if (thread_state_change(&thread->state, EVENT_RESUME).duty == DUTY_RELEASE)
        os_resume(&thread->os);
}

/* A main thread that has exited stays in the kernel's list for good, so it keeps a record. */
static void bury(struct thread *thread)
{
    release(thread);
    AO_int_fetch_and_sub1(&rendezvous.unanswered);
    if (thread->os.id == process_id) {
        cache_destroy(&thread->cache);
        thread->role = ROLE_HELPER;
    } else {
        thread_remove(thread);
    }
}

static void signal_awaited(struct stop *stop)
{
    os_suspend_prepare(&safepoint_callbacks);
    for (struct thread **link = &stop->awaited, *thread; (thread = *link) != NULL;) {
        if (!has_answered(thread) && !os_suspend(&thread->os, thread) &&
            os_thread_condition(thread->os.id) == OS_THREAD_GONE) {
            *link = thread->next_awaited;
            bury(thread);
        } else {
            link = &thread->next_awaited;
        }
    }
}

/* True once everyone has answered. */
static bool wait_until(struct stop *stop, uint64_t deadline)
{
    uint64_t spin_end = os_now() + SPIN_TIME;
    for (;;) {
        unsigned unanswered = AO_int_load_acquire(&rendezvous.unanswered);
        while (stop->awaited != NULL && has_answered(stop->awaited))
            stop->awaited = stop->awaited->next_awaited;
        uint64_t now = os_now();
        if (stop->awaited == NULL || now >= deadline)
            return stop->awaited == NULL;
        if (now < spin_end)
            os_relax();
        else
            os_wait(&rendezvous.unanswered, unanswered, deadline - now);
    }
}

static void report_once(struct thread *thread)
{
    if (thread->reported)
        return;
    thread->reported = true;
    char activity[96];
    os_thread_describe(thread->os.id, activity, sizeof activity);
    if (settings.suspension != SUSPEND_COOPERATIVE)
        log_line("thread %u (%s) did not answer the request to stop", thread->os.id, activity);
    else if (thread->last_poll == 0)
        log_problem("thread %u (%s) has not reached a poll, and has never stopped at one; nothing "
                    "is reclaimed until it polls or enters a blocking region",
                    thread->os.id, activity);
    else
        log_problem("thread %u (%s) has not reached a poll, and last polled at %p; nothing is "
                    "reclaimed until it polls or enters a blocking region",
                    thread->os.id, activity, (void *)thread->last_poll);
}

static uint64_t patience_with(const struct thread *thread, enum os_thread_condition condition)
{
    if (settings.suspension == SUSPEND_COOPERATIVE)
        return thread->reported ? PATIENCE_WHEN_HOPELESS : PATIENCE;
    if (thread->reported || condition == OS_THREAD_DEAF)
        return PATIENCE_WHEN_HOPELESS;
    return condition == OS_THREAD_RUNNABLE ? PATIENCE_WHEN_STARVED : PATIENCE;
}

/* A thread that only allocates and frees never leaves the fast paths, so it is sent off them. */
static void divert_awaited(const struct stop *stop)
{
    for (struct thread *thread = stop->awaited; thread != NULL; thread = thread->next_awaited)
        if (!has_answered(thread))
            cache_divert(&thread->cache);
}

static bool await_answers(struct stop *stop)
{
    if (settings.suspension != SUSPEND_PREEMPTIVE && wait_until(stop, os_now() + GRACE))
        return true;
    if (settings.suspension != SUSPEND_COOPERATIVE && stop->awaited != NULL)
        signal_awaited(stop);

    uint64_t nap = FIRST_NAP, last_progress = os_now();
    for (;; nap = min_size(2 * nap, LONGEST_NAP)) {
        if (settings.suspension == SUSPEND_COOPERATIVE)
            divert_awaited(stop);
        unsigned unanswered = AO_int_load(&rendezvous.unanswered);
        if (wait_until(stop, os_now() + nap))
            return true;
        if (AO_int_load(&rendezvous.unanswered) != unanswered) {
            last_progress = os_now();
            continue;
        }
        struct thread *late = stop->awaited;
        enum os_thread_condition condition = os_thread_condition(late->os.id);
        if (condition == OS_THREAD_GONE && !has_answered(late)) {
            stop->awaited = late->next_awaited;
            bury(late);
            nap = FIRST_NAP / 2;
        } else if (os_now() - last_progress > patience_with(late, condition)) {
            report_once(late);
            return false;
        }
    }
}

static bool must_stop(const struct thread *thread)
{
    return thread != current.thread && thread_is_scanned(thread) && !thread->stopped;
}

static bool stop_known_threads(void)
{
    struct stop stop = {0};
    AO_int_store(&rendezvous.unanswered, 0);
    for_each_thread (thread)
        if (must_stop(thread))
            request(&stop, thread);
    return await_answers(&stop);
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
    bool out_of_memory;
};

static void note_thread(uint32_t id, void *context)
{
    struct roll_call *call = context;
    if (thread_with_id(id) != NULL || os_thread_condition(id) == OS_THREAD_GONE)
        return;
    call->strangers++;
    if (settings.suspension != SUSPEND_COOPERATIVE &&
        thread_add((struct os_thread){id, 0}, ROLE_STRANGER) == NULL)
        call->out_of_memory = true;
}

/* A stranger may start another before it stops, so this goes on until a roll call finds none. */
static const char *stop_strangers(void)
{
    bool cooperative = settings.suspension == SUSPEND_COOPERATIVE;
    if (cooperative && !host.replaces_malloc)
        return NULL;
    for (;;) {
        size_t count = os_thread_count();
        if (count == 0)
            return host.replaces_malloc ? "the list of threads cannot be read" : NULL;
        if (all_threads_are_known(count))
            return NULL;
        struct roll_call call = {0};
        if (!os_thread_each(note_thread, &call) || call.out_of_memory)
            return "the list of threads cannot be read";
        /* The kernel's listing can skip a thread when another exits in the middle of it. */
        if (call.strangers == 0 && os_thread_count() == count)
            return NULL;
        if (cooperative && call.strangers > 0)
            return "a thread that is not registered cannot be stopped cooperatively";
        if (!stop_known_threads())
            return "a thread did not stop";
    }
}

static void announce_request(unsigned requested)
{
    /* Under preemption a poll would only race with the signal. */
    if (settings.suspension != SUSPEND_PREEMPTIVE)
        AO_int_store_release(&GC_stop_requested, requested);
}

const char *world_stop(void)
{
    if (os_process_id() != process_id)
        return "this process was not made by fork";
    announce_request(true);
    const char *failure = stop_known_threads() ? stop_strangers() : "a thread did not stop";
    if (client.on_thread_event != NULL)
        for_each_thread (thread)
            if (thread->stopped && !thread->suspended)
                tell_client(GC_EVENT_THREAD_SUSPENDED, thread);
    return failure;
}

static void wake_released(void)
{
    AO_int_fetch_and_add1_full(&rendezvous.resumptions);
    os_wake_all(&rendezvous.resumptions);
}

void world_resume(void)
{
    announce_request(false);
    bool any = false;
    for_each_thread (thread) {
        if (thread->stopped && !thread->suspended) {
            release(thread);
            tell_client(GC_EVENT_THREAD_UNSUSPENDED, thread);
            any = true;
        }
    }
    if (any)
        wake_released();
}

bool world_suspend_one(struct thread *thread)
{
    if (thread->suspended || !must_stop(thread))
        return thread->suspended;
    struct stop stop = {0};
    AO_int_store(&rendezvous.unanswered, 0);
    announce_request(true);
    request(&stop, thread);
    bool answered = await_answers(&stop);
    announce_request(false);
    thread->suspended = thread->stopped;
    if (!answered)
        world_resume_one(thread);
    return thread->suspended;
}

void world_resume_one(struct thread *thread)
{
    if (!thread->suspended)
        return;
    thread->suspended = false;
    release(thread);
    wake_released();
}
