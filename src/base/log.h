/* Everything that the collector prints. Each message is one write, starts with "gleaner: ", and
 * needs neither malloc nor a lock. */
#ifndef SRC_BASE_LOG_H
#define SRC_BASE_LOG_H

#include "gc/gc.h"
#include "src/base/basics.h"

#include <stdarg.h>

/* A line for the log, if GC_PRINT_STATS asks for one. */
void log_line(const char *format, ...) PRINTF_LIKE(1);

/* A line for the log, whatever the settings. */
void log_report(const char *format, ...) PRINTF_LIKE(1);

/* A line for standard error. */
void log_problem(const char *format, ...) PRINTF_LIKE(1);

/* A line for standard error, then the program's abort handler, then abort. */
_Noreturn void log_fatal(const char *format, ...) PRINTF_LIKE(1);

/* The default warning handler. The format is a whole line. */
void log_warning(char *format, GC_word argument);

/* Text as it is given, for the log whatever the settings, or for a descriptor. */
enum { TO_THE_LOG = -1 };
void log_text(int descriptor, const char *format, va_list arguments);

void log_use_descriptor(int descriptor);

/* False if the file cannot be written. */
bool log_use_file(const char *path);

#endif
