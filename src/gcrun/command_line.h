/* gcrun's options. Most are made from the settings table: GC_LOG_FILE becomes --log-file. */
#ifndef SRC_GCRUN_COMMAND_LINE_H
#define SRC_GCRUN_COMMAND_LINE_H

#include "src/base/basics.h"

/* gcrun's own failure, as env and timeout report theirs. */
enum { STATUS_OWN_FAILURE = 125 };

struct command {
    char **arguments; /* the program's name first */
    bool is_dotnet;
};

/* Puts the options into the environment. It exits after --help, --version or a mistake. */
struct command command_line_read(char **arguments);

/* One line for standard error. */
_Noreturn void quit(int status, const char *format, ...) PRINTF_LIKE(2);

#endif
