/* The way back from a handler. The kernel's own is the same two instructions. */
#include "machine.h"

__asm__(".text\n"
        ".balign 4\n"
        "nop\n" /* An unwinder looks up the byte before a return address. */
        ".globl __restore_rt_gleaner\n"
        ".hidden __restore_rt_gleaner\n"
        "__restore_rt_gleaner:\n"
        "mov x8, #139\n" /* rt_sigreturn */
        "svc 0\n");
