/* The PAGEMAP_SCAN ioctl of Linux 6.7, which is newer than many systems' headers. */
#ifndef OS_LINUX_PAGE_SCAN_H
#define OS_LINUX_PAGE_SCAN_H

#include <stdint.h>
#include <sys/ioctl.h>

struct page_run {
    uint64_t start, end, categories;
};

struct page_scan {
    uint64_t size, flags, start, end, walk_end, runs, run_capacity, most_pages;
    uint64_t inverted, required, any_of, reported;
};

#define PAGE_SCAN _IOWR('f', 16, struct page_scan)

enum page_category {
    PAGE_IS_WRITTEN = 2,
    PAGE_IS_FILE = 4,
    PAGE_IS_PRESENT = 8,
    PAGE_IS_SWAPPED = 16,
    PAGE_IS_ZERO = 32,
    PAGE_IS_GUARD = 256, /* from Linux 6.15 */
};

#endif
