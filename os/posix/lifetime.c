/* Starting threads, and hearing of their end. */
#include "os/thread.h"

#include "os/suspend.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;
static void (*exit_callback)(void);

/* The program's own destructors may still use the heap, so this one waits for the last round. */
static void count_down_to_exit(void *rounds_left)
{
    uintptr_t left = (uintptr_t)rounds_left - 1;
    if (left > 0)
        pthread_setspecific(exit_key, (void *)left);
    else
        exit_callback();
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, count_down_to_exit) == 0;
}

/* Before the program can take every key. The first keys also need no memory to be set. */
__attribute__((constructor)) static void claim_exit_key(void)
{
    pthread_once(&exit_key_once, create_exit_key);
}

void os_thread_at_exit(void (*callback)(void))
{
    exit_callback = callback;
    claim_exit_key();
    /* The sanitizers end their own view of a thread in the very last round. */
    if (has_exit_key)
        pthread_setspecific(exit_key, (void *)(uintptr_t)(PTHREAD_DESTRUCTOR_ITERATIONS - 1));
}

bool os_thread_spawn(void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    /* Until it has a record, it is stopped like any other stranger. */
    int saved_errno = errno;
    sigdelset(&all, os_suspend_signal());
    errno = saved_errno;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}
