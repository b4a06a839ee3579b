#include "os/lifespan.h"

#include <stdint.h>
#include <unistd.h>

/* The loader leaves it pointing to argc, which argv and the environment follow. */
extern uintptr_t *initial_stack __asm__("__libc_stack_end");

void os_find_environment(void)
{
    if (environ == NULL)
        environ = (char **)(initial_stack + initial_stack[0] + 2);
}

/* exit begins with the destructors of the calling thread's C++ thread_local objects. */
int add_thread_destructor(void (*destructor)(void *), void *object,
                          void *within_library) __asm__("__cxa_thread_atexit_impl");

static void call(void *callback)
{
    ((void (*)(void))callback)();
}

void os_before_exit(void (*callback)(void))
{
    add_thread_destructor(call, (void *)callback, (void *)call);
}
