/* The kernel on x86-64 supplies no way back from a handler, and libc's is private. */
#include "machine.h"

__asm__(".text\n"
        "nop\n" /* An unwinder looks up the byte before a return address. */
        ".globl __restore_rt_gleaner\n"
        ".hidden __restore_rt_gleaner\n"
        "__restore_rt_gleaner:\n"
        "movq $15, %rax\n" /* rt_sigreturn */
        "syscall\n");
