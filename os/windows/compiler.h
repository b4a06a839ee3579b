/* GCC only emulates _Thread_local on Windows, with a call and malloc. So variables go into the
 * image's .tls section by hand, which the loader copies for each thread. */
#ifndef OS_WINDOWS_COMPILER_H
#define OS_WINDOWS_COMPILER_H

/* The bare name is the original that the copies are made from, so using it is a mistake. */
#define OS_THREAD_LOCAL __attribute__((section(".tls$G"), deprecated("go through OS_OWN")))

/* clang-format off */
#define OS_OWN(type, name)                                                                         \
    (*(type *)__extension__({                                                                      \
        char *own_address = os_own_locals();                                                       \
        _Pragma("GCC diagnostic push")                                                             \
        _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")                            \
        __asm__("leaq " #name "@secrel32(%1), %0"                                                  \
                : "=r"(own_address) : "r"(own_address), "X"(&(name)));                             \
        _Pragma("GCC diagnostic pop")                                                              \
        own_address;                                                                               \
    }))
/* clang-format on */

/* The thread's environment block has a table of its copies, one for each image. */
static inline char *os_own_locals(void)
{
    char *locals;
    __asm__("movl _tls_index(%%rip), %k0\n\t"
            "shlq $3, %0\n\t"
            "addq %%gs:0x58, %0\n\t"
            "movq (%0), %0"
            : "=r"(locals));
    return locals;
}

#define OS_HIDDEN

#ifdef __clang__
#  define OS_PRINTF __printf__
#else
#  define OS_PRINTF __gnu_printf__
#endif

#endif
