/* Cancellation ends a region by unwinding, for which the compiler calls two functions of libgcc_s.
 * Linking that would slow every start, and displace a newer copy that a program brings along. These
 * private stand-ins reach the copy that is doing the unwinding. */
#include "os/linux/entry/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

enum { CONTINUE_UNWINDING = 8 };

static word_function *volatile personality, *volatile resume;

static bool find_unwinder(int flags)
{
    if (personality != NULL)
        return true;
    int saved_errno = errno;
    void *library = dlopen("libgcc_s.so.1", RTLD_LAZY | flags);
    if (library != NULL) {
        resume = (word_function *)dlsym(library, "_Unwind_Resume");
        AO_nop_write();
        personality = (word_function *)dlsym(library, "__gcc_personality_v0");
    }
    errno = saved_errno;
    return personality != NULL;
}

long personality_stand_in(SIX_WORDS) __asm__("__gcc_personality_v0");
__attribute__((used)) long personality_stand_in(SIX_WORDS)
{
    return find_unwinder(RTLD_NOLOAD) ? personality(THE_WORDS) : CONTINUE_UNWINDING;
}

long resume_stand_in(SIX_WORDS) __asm__("_Unwind_Resume");
__attribute__((used)) long resume_stand_in(SIX_WORDS)
{
    return resume(THE_WORDS);
}

#ifdef __GLIBC__

/* glibc is about to load the unwinder. The cancelled thread might wait for the loader's lock. */
DEFINE_NEXT(pthread_cancel);
WRAPPER(int, pthread_cancel, pthread_t thread)
{
    find_unwinder(0);
    return NEXT(pthread_cancel)(thread);
}

#endif
