/* What happens when memory runs out, and where warnings and fatal errors go. */
#ifndef GC_PARTS_ERRORS_H
#define GC_PARTS_ERRORS_H

#include "types.h"

GC_BEGIN_DECLS

/* Supplies the result of an allocation that failed: NULL, or an object. It runs outside the lock,
 * and may also throw or longjmp. */
typedef void *(*GC_oom_func)(size_t size);
GC_API void GC_set_oom_fn(GC_oom_func handler) GC_ATTR_NONNULL(1);
GC_API GC_oom_func GC_get_oom_fn(void);

/* Ends the program with a message that memory ran out. */
GC_API void GC_abort_on_oom(void);

/* Receives each warning, as a printf format and its one argument. */
typedef void (*GC_warn_proc)(char *format, GC_word argument);
GC_API void GC_set_warn_proc(GC_warn_proc handler) GC_ATTR_NONNULL(1);
GC_API GC_warn_proc GC_get_warn_proc(void);

/* A warning handler that prints nothing, unless GC_PRINT_STATS is set. */
GC_API void GC_ignore_warn_proc(char *format, GC_word argument);

/* Runs just before the collector ends the program. The message is NULL if it exits, not aborts. */
typedef void (*GC_abort_func)(const char *message);
GC_API void GC_set_abort_func(GC_abort_func handler) GC_ATTR_NONNULL(1);
GC_API GC_abort_func GC_get_abort_func(void);

/* Sends the log to this file descriptor. */
GC_API void GC_set_log_fd(int descriptor);

GC_END_DECLS

#endif
