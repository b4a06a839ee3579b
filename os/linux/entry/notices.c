/* The values that come back with a signal or a callback: of sigqueue, timers, message queues and
 * asynchronous input and output. The kernel may have the only copy. */
#include "os/linux/entry/held.h"

#include <aio.h>
#include <errno.h>
#include <mqueue.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void hold_event(channel_id channel, const struct sigevent *event)
{
    if (event != NULL && event->sigev_notify != SIGEV_NONE)
        held_add_value(channel, event->sigev_notify == SIGEV_THREAD ? 0 : event->sigev_signo,
                       event->sigev_value.sival_ptr);
}

static long call_queueing(SIX_WORDS, struct next *next)
{
    long result = next_call(THE_WORDS, next);
    if ((int)result == 0)
        held_add_value(channel_named(CHANNEL_SIGNALS, 0), (int)b, (const void *)c);
    return result;
}

WRAP(sigqueue, false, call_queueing);

DEFINE_NEXT(timer_create);
WRAPPER(int, timer_create, clockid_t clock, struct sigevent *event, timer_t *timer)
{
    int result = NEXT(timer_create)(clock, event, timer);
    if (result == 0)
        hold_event(channel_named(CHANNEL_TIMER, (uintptr_t)*timer), event);
    return result;
}

DEFINE_NEXT(timer_delete);
WRAPPER(int, timer_delete, timer_t timer)
{
    /* First, because the name may be used again at once. */
    held_release(channel_named(CHANNEL_TIMER, (uintptr_t)timer));
    return NEXT(timer_delete)(timer);
}

/* glibc would copy a notice's thread attributes into a block that only the kernel points to. So it
 * is given none, and the thread that it starts passes the call on to one that has them. */
struct relay {
    void (*callback)(union sigval);
    union sigval value;
    size_t stack_bytes, guard_bytes;
    int inheritance, policy;
    struct sched_param priority;
};

static void *run_relayed(void *given)
{
    const struct relay *relay = given;
    relay->callback(relay->value);
    return NULL;
}

static void pass_on(union sigval value)
{
    const struct relay *relay = value.sival_ptr;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, relay->stack_bytes);
    pthread_attr_setguardsize(&attributes, relay->guard_bytes);
    pthread_attr_setinheritsched(&attributes, relay->inheritance);
    pthread_attr_setschedpolicy(&attributes, relay->policy);
    pthread_attr_setschedparam(&attributes, &relay->priority);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run_relayed, value.sival_ptr) != 0)
        run_relayed(value.sival_ptr);
    pthread_attr_destroy(&attributes);
}

/* Nothing says when a relay is no longer needed, so it is left to the collector. */
static bool insert_relay(struct sigevent *event)
{
    const pthread_attr_t *attributes = event->sigev_notify_attributes;
    struct relay *relay = GC_malloc(sizeof *relay);
    if (relay == NULL)
        return false;
    *relay = (struct relay){.callback = event->sigev_notify_function, .value = event->sigev_value};
    pthread_attr_getstacksize(attributes, &relay->stack_bytes);
    pthread_attr_getguardsize(attributes, &relay->guard_bytes);
    pthread_attr_getinheritsched(attributes, &relay->inheritance);
    pthread_attr_getschedpolicy(attributes, &relay->policy);
    pthread_attr_getschedparam(attributes, &relay->priority);
    event->sigev_notify_function = pass_on;
    event->sigev_notify_attributes = NULL;
    event->sigev_value.sival_ptr = relay;
    return true;
}

DEFINE_NEXT(mq_notify);
WRAPPER(int, mq_notify, mqd_t queue, const struct sigevent *event)
{
    struct sigevent relayed;
    if (event != NULL && event->sigev_notify == SIGEV_THREAD &&
        event->sigev_notify_attributes != NULL) {
        relayed = *event;
        event = &relayed;
        if (!insert_relay(&relayed))
            return -1;
    }
    int result = NEXT(mq_notify)(queue, event);
    if (result == 0) {
        const channel_id channel = channel_named(CHANNEL_QUEUE_NOTICE, (unsigned)queue);
        held_release(channel);
        hold_event(channel, event);
    }
    return result;
}

/* libc keeps a request and its values until it has queued the signal. From there on they are held
 * until the program has taken the result, or has used the request again. */
static channel_id channel_of_request(const struct aiocb *request)
{
    return channel_named(CHANNEL_AIO_REQUEST, (uintptr_t)request);
}

static void hold_request(const struct aiocb *request, const struct sigevent *event_of_list)
{
    held_release(channel_of_request(request));
    if (request->aio_sigevent.sigev_notify == SIGEV_SIGNAL)
        hold_event(channel_of_request(request), &request->aio_sigevent);
    if (event_of_list != NULL && event_of_list->sigev_notify == SIGEV_SIGNAL)
        hold_event(channel_of_request(request), event_of_list);
}

static long call_requesting(SIX_WORDS, struct next *next, long request)
{
    hold_request((const struct aiocb *)request, NULL);
    long result = next_call(THE_WORDS, next);
    if ((int)result != 0)
        held_release(channel_of_request((const struct aiocb *)request));
    return result;
}

static volatile bool has_listed_requests;

static long call_requesting_list(SIX_WORDS, struct next *next)
{
    const struct aiocb *const *requests = (const void *)b;
    const bool waits = (int)a == LIO_WAIT;
    if (!waits)
        has_listed_requests = true;
    for (int i = 0; i < (int)c; i++)
        if (requests[i] != NULL && requests[i]->aio_lio_opcode != LIO_NOP)
            hold_request(requests[i], waits ? NULL : (const struct sigevent *)d);
    return next_call(THE_WORDS, next);
}

static long call_finishing(SIX_WORDS, struct next *next)
{
    held_release(channel_of_request((const struct aiocb *)a));
    return next_call(THE_WORDS, next);
}

/* aio_suspend puts its own frame at the head of each request's chain of waiters. That moves a heap
 * pointer only if lio_listio has put one there. */
static long call_awaiting(SIX_WORDS, struct next *next)
{
    return has_listed_requests ? next_call(THE_WORDS, next) : call_blocking(THE_WORDS, next);
}

#define WRAP_AIO(suffix)                                                                           \
  WRAP(aio_read##suffix, false, call_requesting, a);                                               \
  WRAP(aio_write##suffix, false, call_requesting, a);                                              \
  WRAP(aio_fsync##suffix, false, call_requesting, b);                                              \
  WRAP(lio_listio##suffix, false, call_requesting_list);                                           \
  WRAP(aio_return##suffix, false, call_finishing);                                                 \
  WRAP(aio_suspend##suffix, false, call_awaiting)

WRAP_AIO();

#ifdef __GLIBC__
WRAP_AIO(64);
WRAP(pthread_sigqueue, false, call_queueing);
#endif
