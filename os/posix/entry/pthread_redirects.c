/* What gc.h turns the pthread calls into. A thread would be found without them, but they keep its
 * argument alive until it starts and its result until it is joined, and they register it. */
#include "gc/gc_pthread_redirects.h"
#include "os/posix/entry/results.h"
#include "src/api/entry.h"
#include "src/api/errands.h"
#include "src/thread/safepoint.h"

#include <errno.h>

void *keep_own_result(void *result)
{
    if (!heap_holds((uintptr_t)result))
        return result;
    errand_keep_result((uintptr_t)pthread_self(), result);
    if (os_thread_is_detached())
        errand_drop_result((uintptr_t)pthread_self(), UINTPTR_MAX);
    return result;
}

static void *run_errand(void *ticket)
{
    struct errand errand = errand_accept(ticket);
    return keep_own_result(((void *(*)(void *))errand.start)(errand.argument));
}

int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                      void *argument)
{
    void *ticket = errand_post((struct errand){(errand_function *)start, argument});
    if (ticket == NULL)
        return EAGAIN;
    int error = pthread_create(thread, attributes, run_errand, ticket);
    if (error != 0)
        errand_withdraw(ticket);
    return error;
}

static void leave_region(struct thread **self)
{
    if (*self != NULL)
        region_leave(*self);
}

static int join_as_blocked(pthread_t thread, void **result)
{
    /* The clean-up also runs when the wait is cancelled. */
    struct thread *self __attribute__((cleanup(leave_region))) = thread_self();
    if (self != NULL)
        region_enter(self, 0, REGION_OF_CALL);
    return pthread_join(thread, result);
}

int GC_pthread_join(pthread_t thread, void **result)
{
    uintptr_t newest = errand_newest();
    void *value = NULL;
    int error = join_as_blocked(thread, &value);
    if (error == 0 && result != NULL)
        *result = value;
    if (error == 0 && heap_holds((uintptr_t)value))
        errand_drop_result((uintptr_t)thread, newest);
    return error;
}

int GC_pthread_detach(pthread_t thread)
{
    uintptr_t newest = errand_newest();
    int error = pthread_detach(thread);
    if (error == 0)
        errand_drop_result((uintptr_t)thread, newest);
    return error;
}
