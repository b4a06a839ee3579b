/* The program and its loaded libraries. */
#ifndef OS_MODULES_H
#define OS_MODULES_H

#include "os/range.h"

/* `path` is empty for the program itself. */
typedef void os_segment_visitor(const char *path, struct range segment, void *context);

/* False while a stopped thread is halfway through unloading a library. */
bool os_modules_are_settled(void);

/* Visits every writable data segment. It takes no lock, so the world must be stopped. False if a
 * module could not be read. */
bool os_modules_each_segment(os_segment_visitor *visit, void *context);

#endif
