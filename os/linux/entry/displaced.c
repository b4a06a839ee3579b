#include "os/displaced.h"

#include "os/linux/entry/next.h"

DEFINE_NEXT(free);
void os_displaced_free(void *block)
{
    ((void (*)(void *))next_function(&next_free))(block);
}

DEFINE_NEXT(realloc);
void *os_displaced_realloc(void *block, size_t size)
{
    return ((void *(*)(void *, size_t))next_function(&next_realloc))(block, size);
}

DEFINE_NEXT(malloc_usable_size);
size_t os_displaced_usable_size(void *block)
{
    return ((size_t(*)(void *))next_function(&next_malloc_usable_size))(block);
}
