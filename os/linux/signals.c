/* Signals by direct system call, since libc refuses to handle the one that it reserves. */
#include "os/posix/signals.h"

#include "os/linux/reserved_signal.h"
#include "os/linux/syscall.h"
#include "os/process.h"

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

enum {
    HAS_RESTORER = 0x04000000,
    TOKEN_MARK = 0x6763746b, /* in si_uid */
};

int signal_default(void)
{
    return reserved_signal;
}

void signal_install(int number, signal_handler *handler, signal_handler *volatile *displaced)
{
    struct kernel_action current = {0};
    SYSCALL(SYS_rt_sigaction, number, NULL, &current, sizeof current.mask);
    if (current.handler == handler)
        return;
    if ((uintptr_t)current.handler > (uintptr_t)SIG_IGN)
        *displaced = current.handler;
    struct kernel_action action = {handler, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
                                   machine_signal_return, UINT64_MAX};
    SYSCALL(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

bool signal_send_token(uint32_t id, int number, void *token)
{
    /* A pending signal would outlive exec and kill the new program, unless it is a timer's. */
    siginfo_t details = {.si_signo = number, .si_code = SI_TIMER};
    details.si_uid = TOKEN_MARK;
    details.si_pid = (pid_t)os_process_id();
    details.si_value.sival_ptr = token;
    return SYSCALL(SYS_rt_tgsigqueueinfo, details.si_pid, id, number, &details) == 0;
}

void *signal_token(const siginfo_t *details)
{
    bool ours = details->si_code == SI_TIMER && details->si_uid == TOKEN_MARK &&
                details->si_pid == (pid_t)os_process_id();
    return ours ? details->si_value.sival_ptr : NULL;
}

void signal_unblock(int number)
{
    uint64_t set = UINT64_C(1) << (number - 1);
    SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
}

void os_suspend_flush(void)
{
    /* Pending signals are delivered on the way back from any system call. */
    SYSCALL(SYS_getpid);
}

/* The kernel saved the registers just above the handler's frame: up to the interrupted frames, or
 * to the top of the alternate stack if it switched to that. */
struct os_interruption signal_interruption(const void *context, uintptr_t handler_frame)
{
    const ucontext_t *interrupted = context;
    uintptr_t stack_pointer = machine_stack_pointer(interrupted) - MACHINE_RED_ZONE;
    struct range alternate =
        range_at((uintptr_t)interrupted->uc_stack.ss_sp, interrupted->uc_stack.ss_size);
    uintptr_t top = range_holds(alternate, handler_frame) ? alternate.end : stack_pointer;
    return (struct os_interruption){os_thread_self(), {handler_frame, top}, stack_pointer};
}
