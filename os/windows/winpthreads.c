/* The DLL finds winpthreads when it first needs it, so that other programs can run without it. The
 * static library leaves this file out. */
#include "os/windows/system.h"

#include <atomic_ops.h>
#include <errno.h>
#include <pthread.h>

typedef void any_function(void);

static any_function *find(AO_t *known, const char *name)
{
    KEEP_LAST_ERROR;
    HMODULE library;
    if (AO_load(known) == 0 && (library = LoadLibraryW(L"libwinpthread-1.dll")) != NULL)
        AO_store(known, (AO_t)GetProcAddress(library, name));
    return (any_function *)AO_load(known);
}

#define FORWARD(name, if_missing, ...)                                                             \
  static AO_t known;                                                                               \
  __typeof__(name) *real = (__typeof__(name) *)find(&known, #name);                                \
  return real != NULL ? real(__VA_ARGS__) : (if_missing)

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    FORWARD(pthread_create, ENOSYS, thread, attributes, start, argument);
}

int pthread_join(pthread_t thread, void **result)
{
    FORWARD(pthread_join, ESRCH, thread, result);
}

int pthread_detach(pthread_t thread)
{
    FORWARD(pthread_detach, ESRCH, thread);
}

void pthread_exit(void *result)
{
    static AO_t known;
    ((void (*)(void *))find(&known, "pthread_exit"))(result);
}

pthread_t pthread_self(void)
{
    FORWARD(pthread_self, 0, );
}

void *pthread_gethandle(pthread_t thread)
{
    FORWARD(pthread_gethandle, NULL, thread);
}

/* pthread_cleanup_push expands to a call of this. */
struct _pthread_cleanup **pthread_getclean(void)
{
    static struct _pthread_cleanup *unused;
    FORWARD(pthread_getclean, &unused, );
}
