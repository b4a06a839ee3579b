/* Apart from the rest, so that only a program that uses pthreads must link with them. */
#include "os/thread.h"

#include <pthread.h>

bool os_thread_is_detached(void)
{
    /* winpthreads closes a thread's handle when it is detached. */
    return pthread_gethandle(pthread_self()) == NULL;
}
