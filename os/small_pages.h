/* The opposite of os_memory_prefer_huge_pages. */
#ifndef OS_SMALL_PAGES_H
#define OS_SMALL_PAGES_H

#include "os/range.h"

void os_memory_prefer_small_pages(struct range range);

#endif
