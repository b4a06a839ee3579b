#include "os/small_pages.h"

#include "os/linux/syscall.h"

#include <sys/mman.h>

void os_memory_prefer_small_pages(struct range range)
{
    SYSCALL(SYS_madvise, range.start, range_size(range), MADV_NOHUGEPAGE);
}
