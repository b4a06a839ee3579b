/* What stopping by signal needs beyond POSIX, from each system's folder. */
#ifndef OS_POSIX_SIGNALS_H
#define OS_POSIX_SIGNALS_H

#include "os/suspend.h"

#include <signal.h>

typedef void signal_handler(int number, siginfo_t *details, void *context);

/* The system's best signal for the job. It may be one that sigaction and pthread_kill refuse. */
int signal_default(void);

/* Installs a handler that runs with every signal blocked. If another one was there, `*displaced`
 * names it before the new one can run. */
void signal_install(int number, signal_handler *handler, signal_handler *volatile *displaced);

/* Sends a signal that carries `token` to a thread known only by its id. */
bool signal_send_token(uint32_t id, int number, void *token);

/* The token of such a signal. NULL for any other signal. */
void *signal_token(const siginfo_t *details);

void signal_unblock(int number);

/* `handler_frame` is the frame of the running handler, whose context is given. */
struct os_interruption signal_interruption(const void *context, uintptr_t handler_frame);

#endif
