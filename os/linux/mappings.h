/* The process's mappings, and which of their pages hold anything of its own. */
#ifndef OS_LINUX_MAPPINGS_H
#define OS_LINUX_MAPPINGS_H

#include "os/range.h"

/* /proc/self names the main thread, whose files read as empty once it has exited. */
#define PROC_THREAD "/proc/thread-self/"

struct mapping {
    struct range range;
    bool readable;
    bool writable;
    bool executable;
    bool shared;
    uint64_t file_offset;
    uint64_t inode;   /* 0 for anonymous memory */
    const char *name; /* lasts as long as the line that it came from */
};

/* Reads one line of /proc/PID/maps. */
bool mapping_parse(const char *line, struct mapping *mapping);

/* Visits them in address order until `visit` returns false. False if they could not be read. */
bool mappings_each(bool (*visit)(const struct mapping *mapping, void *context), void *context);

/* The descriptor of the page map, or a negative number. */
int pagemap_open(void);

/* Visits the pages of `range` that the process has written to: those that are anonymous, in memory
 * or in swap. Such a page can be read without a fault. False if the map could not be read. */
bool pagemap_each_written(int pagemap, struct range range, range_visitor *visit, void *context);

#endif
