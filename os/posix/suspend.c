/* Stopping by signal. The handler waits on a futex, so there is no second signal to resume. */
#include "os/suspend.h"

#include "os/posix/signals.h"

#include <pthread.h>

static int chosen_signal;
static const struct os_suspend_callbacks *callbacks;
static signal_handler *volatile displaced_handler;

int os_suspend_signal(void)
{
    return chosen_signal != 0 ? chosen_signal : signal_default();
}

bool os_suspend_choose_signal(int number)
{
    struct sigaction current;
    if (number == signal_default() || number == -1)
        chosen_signal = 0;
    else if (number != SIGKILL && number != SIGSTOP && sigaction(number, NULL, &current) == 0)
        chosen_signal = number;
    else
        return false;
    return true;
}

static void on_stop_signal(int number, siginfo_t *details, void *context)
{
    void *token = signal_token(details);
    /* The default signal is shared with libc, whose own carry no token. */
    if (token == NULL && chosen_signal == 0) {
        signal_handler *displaced = displaced_handler;
        if (displaced != NULL)
            displaced(number, details, context);
        return;
    }
    struct os_interruption interruption =
        signal_interruption(context, (uintptr_t)__builtin_frame_address(0));
    if (callbacks->interrupted(token, &interruption))
        callbacks->hold(token);
}

void os_suspend_prepare(const struct os_suspend_callbacks *wanted)
{
    callbacks = wanted;
    signal_install(os_suspend_signal(), on_stop_signal, &displaced_handler);
}

bool os_suspend(const struct os_thread *thread, void *token)
{
    if (chosen_signal != 0 && thread->handle != 0)
        return pthread_kill((pthread_t)thread->handle, chosen_signal) == 0;
    return signal_send_token(thread->id, os_suspend_signal(), token);
}

void os_resume(const struct os_thread *thread)
{
    (void)thread; /* It holds itself, and sees the change of state. */
}

void os_suspend_allow(void)
{
    signal_unblock(os_suspend_signal());
}
