/* Address space and pages. A page of the claimed space is unmapped, or mapped and zero, or
 * resident. Mapping is for good; discarding takes a resident page back to zero. */
#ifndef OS_MEMORY_H
#define OS_MEMORY_H

#include "os/range.h"

enum {
    OS_MAP_UNIT = 64 << 10, /* a multiple of every system's page size */
    OS_HUGE_PAGE = 2 << 20,
};

/* Picks the range that will hold all of the collector's memory, where integers and text rarely
 * point. It starts on a huge page, and costs nothing until it is mapped. */
bool os_space_claim(struct range *space);

/* `range` is a multiple of OS_MAP_UNIT. On failure it stays unmapped. */
bool os_memory_map(struct range range, bool executable);

/* `range` is whole pages. On failure they keep their contents. */
bool os_memory_discard(struct range range);

/* Hints. Neither changes pages that are resident. */
void os_memory_prefer_huge_pages(struct range range);
void os_memory_prefer_small_pages(struct range range);

size_t os_page_size(void);

/* Whether every page that `range` touches is mapped, by anyone, and whether one is not. Both are
 * false when the system will not say. */
bool os_memory_is_mapped(struct range range);
bool os_memory_has_hole(struct range range);

/* The readable mapping that holds `address`. False if there is none, or it cannot be found out. */
bool os_memory_mapping_at(uintptr_t address, struct range *mapping);

/* The longest part of `range` that is known to be private and to come from no file, so that it is
 * zero until the process writes to it. */
struct range os_memory_anonymous_part(struct range range);

/* Visits at least the parts of `range` that the process has written to. `range` is readable. */
void os_memory_each_written(struct range range, range_visitor *visit, void *context);

#endif
