/* What the tests use of glibc's that musl lacks. A test is skipped when it gets that far. */
#ifndef TESTS_PORTS_MUSL_H
#define TESTS_PORTS_MUSL_H

#include <limits.h>
#include <ucontext.h>
#include <unistd.h>

/* musl's own is too small even for a signal's frame. */
#undef PTHREAD_STACK_MIN
#define PTHREAD_STACK_MIN 16384

static inline int lacking(const char *reason, ...)
{
    skip(reason);
}

#define getcontext(...) lacking("musl has no getcontext", __VA_ARGS__)
#define makecontext(...) lacking("musl has no makecontext", __VA_ARGS__)
#define swapcontext(...) lacking("musl has no swapcontext", __VA_ARGS__)
#define pkey_alloc(...) lacking("musl has no pkey_alloc", __VA_ARGS__)
#define pkey_mprotect(...) lacking("musl has no pkey_mprotect", __VA_ARGS__)
#define pkey_set(key, rights) lacking("musl has no pkey_set", key)
#define sem_clockwait(...) lacking("musl has no sem_clockwait", __VA_ARGS__)
#define pthread_cond_clockwait(...) lacking("musl has no pthread_cond_clockwait", __VA_ARGS__)
#define sbrk(bytes) ((void *)(uintptr_t)lacking("musl's sbrk always fails"))
#define mallinfo2() ((struct { size_t uordblks; }){(size_t)lacking("musl has no mallinfo2")})

/* libgc-preload supplies it. */
void *pvalloc(size_t size);

static void *other_malloc(size_t size) __asm__("__libc_malloc") __attribute__((used));
static void *other_malloc(size_t size)
{
    return (void *)(uintptr_t)lacking("musl's malloc has no second name", size);
}

#endif
