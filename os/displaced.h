/* The malloc that the process would have had without the collector. A program can still reach it by
 * other names, and then hand its blocks to free. */
#ifndef OS_DISPLACED_H
#define OS_DISPLACED_H

#include <stddef.h>

void os_displaced_free(void *block);
void *os_displaced_realloc(void *block, size_t size);
size_t os_displaced_usable_size(void *block);

#endif
