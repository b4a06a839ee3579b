/* Asking where memory goes. This header is Gleaner's own, not libgc's. A debugger can call these
 * functions too, in a linked program or a preloaded one. They print to the log, which is standard
 * error unless GC_LOG_FILE says otherwise. When one cannot answer, it says why and returns -1. */
#ifndef GC_INSPECT_H
#define GC_INSPECT_H

#include "gc.h"

GC_BEGIN_DECLS

/* Collects, prints the leak report, and returns how many blocks are in it. It needs GC_MODE=leaks,
 * which lists all that has been lost so far, or GC_FIND_LEAK, which lists each object once. */
GC_API long GC_report_leaks(void);

/* Writes the heap profile so far to `path`, or to the file of GC_PROFILE if that is NULL. It needs
 * GC_PROFILE, and may collect. Returns 0. */
GC_API int GC_write_profile(const char *path);

/* Prints the shortest path from a root to the object that holds `address`. The caller's own stack
 * and registers count only if there is no other path. Returns how many objects are on the path, or
 * 0 if nothing keeps the object. It reclaims nothing of its own accord. */
GC_API long GC_why_alive(const void *address);

GC_END_DECLS

#endif
