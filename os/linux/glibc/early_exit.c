/* exit begins with the destructors of the calling thread's C++ thread_local objects. */
#include "os/exit.h"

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
