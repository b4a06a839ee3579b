/* What gc.h turns dlopen into. Collections read the loader's list safely at any moment, so there is
 * nothing to add. */
#include "gc/gc_pthread_redirects.h"

void *GC_dlopen(const char *path, int flags)
{
    return dlopen(path, flags);
}
