#include "os/displaced.h"

#include <atomic_ops.h>
#include <dlfcn.h>

/* Most programs never need these, so they are looked up on first use. */
static AO_t next_definition(AO_t *known, const char *name)
{
    if (AO_load(known) == 0)
        AO_store(known, (AO_t)dlsym(RTLD_NEXT, name));
    return AO_load(known);
}

void os_displaced_free(void *block)
{
    static AO_t known;
    ((void (*)(void *))next_definition(&known, "free"))(block);
}

void *os_displaced_realloc(void *block, size_t size)
{
    static AO_t known;
    return ((void *(*)(void *, size_t))next_definition(&known, "realloc"))(block, size);
}

size_t os_displaced_usable_size(void *block)
{
    static AO_t known;
    return ((size_t(*)(void *))next_definition(&known, "malloc_usable_size"))(block);
}
