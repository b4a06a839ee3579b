/* The redirects that gc.h makes only where there are signals. */
#include "gc/gc_pthread_redirects.h"
#include "os/suspend.h"

#include <errno.h>

int GC_pthread_cancel(pthread_t thread)
{
    return pthread_cancel(thread);
}

int GC_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t allowed;
    if (set != NULL && how != SIG_UNBLOCK) {
        int saved_errno = errno;
        allowed = *set;
        sigdelset(&allowed, os_suspend_signal());
        errno = saved_errno;
        set = &allowed;
    }
    return pthread_sigmask(how, set, old);
}
