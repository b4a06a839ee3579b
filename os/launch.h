/* Starting another program in this process's place, with a library preloaded. */
#ifndef OS_LAUNCH_H
#define OS_LAUNCH_H

#include <stdbool.h>
#include <stddef.h>

enum { OS_PATH_BYTES = 4096 };

/* The exit statuses that a shell gives. */
enum os_launch_status { OS_CAN_RUN = 0, OS_CANNOT_RUN = 126, OS_NOT_FOUND = 127 };

struct os_verdict {
    enum os_launch_status status;
    const char *reason;
};

/* The directory that holds the running program. */
bool os_own_directory(char directory[OS_PATH_BYTES]);

/* The absolute path, with no links in it, of a file that exists. */
bool os_resolve_path(const char *path, char resolved[OS_PATH_BYTES]);

bool os_set_environment(const char *name, const char *value);

/* Has the loader put the library first in every program from now on. False if it cannot. */
bool os_preload(const char *library);

/* Whether the file is executable, and starts like machine code or a script. */
bool os_is_program(const char *path);

/* Finds a command as a shell does. */
struct os_verdict os_find_program(const char *command, char path[OS_PATH_BYTES]);

/* Why the loader would not preload into the program, or NULL. */
const char *os_obstacle_to_preloading(const char *path);

/* Returns only if it fails. */
struct os_verdict os_become(const char *path, char *const *arguments);

#endif
