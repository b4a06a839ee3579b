/* The program's signal handlers. One may interrupt a bracketed call, and must not run as if it were
 * blocked, so the kernel is given a trampoline in its place. Flags and masks pass unchanged, and
 * the program reads back only its own handlers. */
#include "os/linux/entry/bracket.h"
#include "os/posix/signals.h"

/* A trampoline for each kind keeps a handler from running with the flags of the one before it. */
enum handler_kind { PLAIN, DETAILED, HANDLER_KINDS };

struct handlers {
    signal_handler *volatile of_kind[HANDLER_KINDS];
};

static struct handlers installed[NSIG];

static void run_handler(enum handler_kind kind, int number, siginfo_t *details, void *context)
{
    struct interlude interlude;
    interlude_begin(&interlude);
    /* Some plain handlers look at the other arguments, which the kernel passes to all. */
    installed[number].of_kind[kind](number, details, context);
    interlude_end(&interlude);
}

static void plain_trampoline(int number, siginfo_t *details, void *context)
{
    run_handler(PLAIN, number, details, context);
}

static void detailed_trampoline(int number, siginfo_t *details, void *context)
{
    run_handler(DETAILED, number, details, context);
}

static bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

/* Returns what the kernel is to be given. A lodger's handlers are not its parent's. */
static signal_handler *disguise(int number, enum handler_kind kind, signal_handler *handler)
{
    bool is_code =
        (uintptr_t)handler > (uintptr_t)SIG_HOLD && (intptr_t)handler != (intptr_t)SIG_ERR;
    if (!is_code || handler == plain_trampoline || handler == detailed_trampoline || is_lodger())
        return handler;
    installed[number].of_kind[kind] = handler;
    return kind == PLAIN ? plain_trampoline : detailed_trampoline;
}

static signal_handler *unmask(const struct handlers *before, signal_handler *handler)
{
    return handler == plain_trampoline      ? before->of_kind[PLAIN]
           : handler == detailed_trampoline ? before->of_kind[DETAILED]
                                            : handler;
}

DEFINE_NEXT(sigaction);
WRAPPER(int, sigaction, int number, const struct sigaction *action, struct sigaction *old)
{
    if (!is_signal(number))
        return NEXT(sigaction)(number, action, old);
    const struct handlers before = installed[number];
    struct sigaction disguised;
    if (action != NULL) {
        disguised = *action;
        disguised.sa_sigaction = disguise(number, action->sa_flags & SA_SIGINFO ? DETAILED : PLAIN,
                                          action->sa_sigaction);
    }
    int result = NEXT(sigaction)(number, action != NULL ? &disguised : NULL, old);
    if (result == 0 && old != NULL)
        old->sa_sigaction = unmask(&before, old->sa_sigaction);
    return result;
}

static long call_setting_handler(SIX_WORDS, struct next *next)
{
    const int number = (int)a;
    if (!is_signal(number))
        return next_call(THE_WORDS, next);
    const struct handlers before = installed[number];
    b = (long)disguise(number, PLAIN, (signal_handler *)b);
    return (long)unmask(&before, (signal_handler *)next_call(THE_WORDS, next));
}

#define SETS_HANDLER(symbol) WRAP(symbol, false, call_setting_handler)

SETS_HANDLER(signal);
SETS_HANDLER(bsd_signal);
SETS_HANDLER(__sysv_signal);
SETS_HANDLER(sigset);

#ifdef __GLIBC__

SETS_HANDLER(ssignal);
SETS_HANDLER(sysv_signal);

WRAPPER(int, __sigaction, int number, const struct sigaction *action, struct sigaction *old)
{
    return wrapper_sigaction(number, action, old);
}

#endif
