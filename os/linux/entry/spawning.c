/* Starting and joining threads. A new thread registers before it runs any of the program's code,
 * since cooperative suspension has no other way to stop it. */
#include "os/linux/entry/bracket.h"
#include "os/sync.h"
#include "src/collect/startup.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>

#define FIRST_NAP (20 * MICROSECOND)
#define LONGEST_NAP (20 * MILLISECOND)

/* libc keeps the address of this in the new thread's descriptor, which is a root. */
struct errand {
    any_function *start;
    void *argument;
};

static volatile unsigned threads_ended;

static struct errand *errand_create(any_function *start, void *argument)
{
    struct errand *errand = malloc(sizeof *errand);
    if (errand != NULL)
        *errand = (struct errand){start, argument};
    return errand;
}

static struct errand errand_accept(struct errand *given)
{
    startup_attach();
    struct errand errand = *given;
    given->argument = NULL;
    AO_compiler_barrier(); /* The descriptor goes on pointing to the block. */
    free(given);
    return errand;
}

/* A thread that exits in another way is noticed at the end of a nap. */
static void wake_joiners(void)
{
    if (settings.suspension == SUSPEND_COOPERATIVE) {
        AO_int_fetch_and_add1_full(&threads_ended);
        os_wake_all(&threads_ended);
    }
}

static void *run_posix_thread(void *given)
{
    const struct errand errand = errand_accept(given);
    void *result = ((void *(*)(void *))errand.start)(errand.argument);
    wake_joiners();
    return result;
}

static int run_c_thread(void *given)
{
    const struct errand errand = errand_accept(given);
    int result = ((thrd_start_t)errand.start)(errand.argument);
    wake_joiners();
    return result;
}

DEFINE_NEXT(pthread_create);
WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
        void *(*start)(void *), void *argument)
{
    struct errand *errand = errand_create((any_function *)start, argument);
    if (errand == NULL)
        return EAGAIN;
    int error = NEXT(pthread_create)(thread, attributes, run_posix_thread, errand);
    if (error != 0)
        free(errand);
    return error;
}

DEFINE_NEXT(thrd_create);
WRAPPER(int, thrd_create, thrd_t *thread, thrd_start_t start, void *argument)
{
    struct errand *errand = errand_create((any_function *)start, argument);
    if (errand == NULL)
        return thrd_nomem;
    int outcome = NEXT(thrd_create)(thread, run_c_thread, errand);
    if (outcome != thrd_success)
        free(errand);
    return outcome;
}

/* A join cannot be bracketed: it moves the result out of the thread's descriptor, and unmaps the
 * stack. A signal does not disturb it, so it matters only where there is none. There the wait is a
 * series of naps in a region, with a try at joining after each. */
static bool joins_in_naps(void)
{
    return settings.suspension == SUSPEND_COOPERATIVE;
}

static uint64_t time_until(clockid_t clock, const struct timespec *deadline)
{
    struct timespec now;
    if (deadline == NULL || clock_gettime(clock, &now) != 0 || deadline->tv_sec > now.tv_sec + 1)
        return OS_FOREVER;
    if (deadline->tv_sec < now.tv_sec)
        return 0;
    return excess_over((uint64_t)(deadline->tv_sec - now.tv_sec) * SECOND +
                           (uint64_t)deadline->tv_nsec,
                       (uint64_t)now.tv_nsec);
}

static void nap_until_one_ends(unsigned ended, uint64_t nanoseconds)
{
    BLOCKING_FROM_HERE;
    os_wait(&threads_ended, ended, nanoseconds);
}

DEFINE_NEXT(pthread_timedjoin_np);

static int join_before(pthread_t thread, void **result, const struct timespec *deadline)
{
    return (int)next_call((long)thread, (long)result, (long)deadline, 0, 0, 0,
                          &next_pthread_timedjoin_np);
}

static int join_in_naps(pthread_t thread, void **result, clockid_t clock,
                        const struct timespec *deadline)
{
    if (deadline != NULL && (uint64_t)deadline->tv_nsec >= SECOND)
        return EINVAL;
    for (uint64_t nap = FIRST_NAP;;) {
        unsigned ended = AO_int_load_acquire(&threads_ended);
        /* Unlike pthread_tryjoin_np, this is a cancellation point and reports misuse. */
        int error = join_before(thread, result, &(struct timespec){0});
        uint64_t left = time_until(clock, deadline);
        if (error != ETIMEDOUT || left == 0)
            return error;
        nap_until_one_ends(ended, min_size(nap, left));
        /* A thread that has returned still has its destructors to run. */
        nap = AO_int_load(&threads_ended) != ended ? FIRST_NAP : min_size(2 * nap, LONGEST_NAP);
    }
}

DEFINE_NEXT(pthread_join);
WRAPPER(int, pthread_join, pthread_t thread, void **result)
{
    return joins_in_naps() ? join_in_naps(thread, result, CLOCK_REALTIME, NULL)
                           : NEXT(pthread_join)(thread, result);
}

WRAPPER(int, pthread_timedjoin_np, pthread_t thread, void **result, const struct timespec *deadline)
{
    return joins_in_naps() ? join_in_naps(thread, result, CLOCK_REALTIME, deadline)
                           : join_before(thread, result, deadline);
}

DEFINE_NEXT(thrd_join);
WRAPPER(int, thrd_join, thrd_t thread, int *result)
{
    if (!joins_in_naps())
        return NEXT(thrd_join)(thread, result);
    void *value;
    if (join_in_naps(thread, &value, CLOCK_REALTIME, NULL) != 0)
        return thrd_error;
    if (result != NULL)
        *result = (int)(intptr_t)value;
    return thrd_success;
}

#ifdef __GLIBC__

DEFINE_NEXT(pthread_clockjoin_np);
WRAPPER(int, pthread_clockjoin_np, pthread_t thread, void **result, clockid_t clock,
        const struct timespec *deadline)
{
    return joins_in_naps() && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC)
               ? join_in_naps(thread, result, clock, deadline)
               : NEXT(pthread_clockjoin_np)(thread, result, clock, deadline);
}

#endif
