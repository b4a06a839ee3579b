/* What Linux does differently on x86-64. The build puts this folder on the include path. */
#ifndef OS_LINUX_MACHINE_H
#define OS_LINUX_MACHINE_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

static inline long machine_syscall(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* A function may keep data this far below the stack pointer. */
enum { MACHINE_RED_ZONE = 128 };

static inline uintptr_t machine_stack_pointer(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* Where a signal handler returns to. Debuggers and unwinders know it by its name and its bytes. */
void machine_signal_return(void) __asm__("__restore_rt_gleaner");

/* How much of a thread's descriptor lies below the thread pointer. */
static inline size_t machine_descriptor_offset(void)
{
    return 0;
}

/* Static thread-local data ends where the thread's descriptor starts. */
static inline uintptr_t machine_static_locals(uintptr_t descriptor, size_t descriptor_size,
                                              size_t size_with_descriptor)
{
    return descriptor + descriptor_size - size_with_descriptor;
}

/* The word that points to a thread's table of thread-local blocks, in glibc. */
static inline uintptr_t machine_block_table_slot(uintptr_t descriptor, size_t descriptor_size)
{
    (void)descriptor_size;
    return descriptor + sizeof(uintptr_t);
}

#endif
