/* What gc.h turns CreateThread and _beginthreadex into. A thread would be found without them, but
 * they keep its argument alive until it starts, and they register it. */
#include "gc/gc.h"
#include "gc/gc_win32_redirects.h"
#include "src/api/errands.h"

#include <errno.h>

/* The two kinds of start function are called alike, and their results are of one size. */
static DWORD run_errand(void *ticket)
{
    struct errand errand = errand_accept(ticket);
    DWORD code = ((LPTHREAD_START_ROUTINE)errand.start)(errand.argument);
    errand_finish();
    return code;
}

static unsigned run_errand_with_runtime(void *ticket)
{
    return run_errand(ticket);
}

void *GC_CreateThread(SECURITY_ATTRIBUTES *security, size_t stack_size,
                      LPTHREAD_START_ROUTINE start, void *argument, DWORD flags, DWORD *thread_id)
{
    void *ticket = errand_post((struct errand){(errand_function *)start, argument});
    if (ticket == NULL) {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return NULL;
    }
    HANDLE thread = CreateThread(security, stack_size, run_errand, ticket, flags, thread_id);
    if (thread == NULL)
        errand_withdraw(ticket);
    return thread;
}

GC_uintptr_t GC_beginthreadex(void *security, unsigned stack_size, unsigned (*start)(void *),
                              void *argument, unsigned flags, unsigned *thread_id)
{
    /* The C library would refuse it, but only sees the function above. */
    void *ticket =
        start == NULL ? NULL : errand_post((struct errand){(errand_function *)start, argument});
    if (ticket == NULL) {
        errno = start == NULL ? EINVAL : EAGAIN;
        return 0;
    }
    uintptr_t thread =
        _beginthreadex(security, stack_size, run_errand_with_runtime, ticket, flags, thread_id);
    if (thread == 0)
        errand_withdraw(ticket);
    return thread;
}

/* The loader tells the collector of every thread's end. */

void GC_ExitThread(DWORD code)
{
    errand_finish();
    ExitThread(code);
}

void GC_endthreadex(unsigned code)
{
    errand_finish();
    _endthreadex(code);
}

void GC_use_threads_discovery(void)
{
    GC_init();
}
