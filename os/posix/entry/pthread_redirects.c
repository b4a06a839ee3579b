/* What gc.h turns the pthread calls into. A thread would be found without them, but they keep its
 * argument alive until it starts and its result until it is joined, and they register it. */

/* Otherwise glibc's pthread_cleanup_push would make the library depend on libgcc_s. */
#undef __EXCEPTIONS

#include "gc/gc_pthread_redirects.h"
#include "src/api/entry.h"
#include "src/api/errands.h"
#include "src/base/host.h"
#include "src/thread/safepoint.h"

#include <errno.h>

static void *finish_with(void *result)
{
    errand_finish();
    if (!heap_holds((uintptr_t)result))
        return result;
    errand_keep_result((uintptr_t)pthread_self(), result);
    if (os_thread_is_detached())
        errand_drop_result((uintptr_t)pthread_self(), UINTPTR_MAX);
    return result;
}

/* Where pthreads are not the system's own threads, only the redirects may ask for this name. */
static void learn_own_name(void)
{
    if (thread_self() != NULL)
        current.thread->alias = (uintptr_t)pthread_self();
}

static void *run_errand(void *ticket)
{
    struct errand errand = errand_accept(ticket);
    learn_own_name();
    return finish_with(((void *(*)(void *))errand.start)(errand.argument));
}

int GC_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                      void *argument)
{
    void *ticket = errand_post((struct errand){(errand_function *)start, argument});
    if (ticket == NULL)
        return EAGAIN;
    learn_own_name();
    int error = pthread_create(thread, attributes, run_errand, ticket);
    if (error != 0)
        errand_withdraw(ticket);
    return error;
}

void GC_pthread_exit(void *result)
{
    pthread_exit(finish_with(result));
    __builtin_unreachable(); /* winpthreads does not declare it so */
}

static void leave_region(void *self)
{
    region_leave(self);
}

static int join_as_blocked(pthread_t thread, void **result)
{
    struct thread *self = thread_self();
    /* A join unmaps a stack, which is a root when preloaded. There it has a wrapper that waits. */
    if (self == NULL || host.replaces_malloc)
        return pthread_join(thread, result);
    int error;
    /* First, since in winpthreads the push may wait for another thread's key destructors. */
    region_enter(self, 0, REGION_OF_CALL);
    /* The clean-up also runs when the wait is cancelled. */
    pthread_cleanup_push(leave_region, self);
    error = pthread_join(thread, result);
    pthread_cleanup_pop(true);
    return error;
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
