#include "os/linux/entry/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

INTERNAL struct next __start_next_definitions[], __stop_next_definitions[];

static long unavailable(void)
{
    errno = ENOSYS;
    return -1;
}

static void *find(const char *name)
{
#if defined(__GLIBC__) && defined(__x86_64__)
    /* Before glibc 2.36, dlsym chooses the oldest version. For these that is another function. */
    static const char *const versions[][2] = {
        {"pthread_cond_wait", "GLIBC_2.3.2"}, {"pthread_cond_timedwait", "GLIBC_2.3.2"},
        {"timer_create", "GLIBC_2.3.3"},      {"timer_delete", "GLIBC_2.3.3"},
        {"lio_listio", "GLIBC_2.4"},          {"lio_listio64", "GLIBC_2.4"},
    };
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (strcmp(name, versions[i][0]) == 0)
            return dlvsym(RTLD_NEXT, name, versions[i][1]);
#endif
    return dlsym(RTLD_NEXT, name);
}

any_function *next_look_up(struct next *next)
{
    int saved_errno = errno;
    any_function *function = (any_function *)find(next->name);
    if (function == NULL) {
        dlerror(); /* The program must not find this failure there. */
        function = (any_function *)unavailable;
    }
    errno = saved_errno;
    return next->function = function;
}

__attribute__((constructor)) static void look_up_all(void)
{
    for (struct next *next = __start_next_definitions; next < __stop_next_definitions; next++)
        next_function(next);
}
