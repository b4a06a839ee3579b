/* What Linux does differently on AArch64. The build puts this folder on the include path. */
#ifndef OS_LINUX_MACHINE_H
#define OS_LINUX_MACHINE_H

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

static inline long machine_syscall(long number, const long arguments[6])
{
    register long call __asm__("x8") = number;
    register long first __asm__("x0") = arguments[0];
    register long second __asm__("x1") = arguments[1];
    register long third __asm__("x2") = arguments[2];
    register long fourth __asm__("x3") = arguments[3];
    register long fifth __asm__("x4") = arguments[4];
    register long sixth __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0"
                     : "+r"(first)
                     : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    return first;
}

/* Nothing may be kept below the stack pointer. */
enum { MACHINE_RED_ZONE = 0 };

static inline uintptr_t machine_stack_pointer(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

/* Where a signal handler returns to. Debuggers and unwinders know it by its bytes. */
void machine_signal_return(void) __asm__("__restore_rt_gleaner");

/* How much of a thread's descriptor lies below the thread pointer: here, all of it. */
static inline size_t machine_descriptor_offset(void)
{
    return (uintptr_t)__builtin_thread_pointer() - (uintptr_t)pthread_self();
}

/* Static thread-local data follows the thread's descriptor. */
static inline uintptr_t machine_static_locals(uintptr_t descriptor, size_t descriptor_size,
                                              size_t size_with_descriptor)
{
    (void)descriptor_size, (void)size_with_descriptor;
    return descriptor;
}

/* The word that points to a thread's table of thread-local blocks, in glibc. */
static inline uintptr_t machine_block_table_slot(uintptr_t descriptor, size_t descriptor_size)
{
    (void)descriptor_size;
    return descriptor + machine_descriptor_offset();
}

#endif
