#include "os/lifespan.h"

#include <stdlib.h>

void os_find_environment(void)
{
    /* musl's loader has set it before anything can call malloc. */
}

/* musl has nothing earlier, so this comes after the program's own handlers. */
void os_before_exit(void (*callback)(void))
{
    atexit(callback);
}
