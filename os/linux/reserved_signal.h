/* A signal that libc keeps for itself. A program cannot block, reset or wait for it through libc,
 * libc's own threads take it, and gdb does not stop on it. Each libc's folder names its own. */
#ifndef OS_LINUX_RESERVED_SIGNAL_H
#define OS_LINUX_RESERVED_SIGNAL_H

extern const int reserved_signal;

#endif
