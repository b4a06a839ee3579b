/* gcrun sets up the environment, and then becomes the program. No process stands in between, so
 * arguments, signals and the exit status need no passing on. */
#include "os/launch.h"
#include "src/gcrun/command_line.h"

#include <stdio.h>
#include <string.h>

/* The makefile gives the real ones. */
#ifndef LIBRARY_DIRECTORY
#  define EXEC_PREFIX "/usr/local"
#  define LIBRARY_DIRECTORY "/usr/local/lib"
#endif

static bool find_in(const char *directory, const char *below, const char *name,
                    char path[OS_PATH_BYTES])
{
    char candidate[OS_PATH_BYTES];
    return snprintf(candidate, sizeof candidate, "%s%s/%s", directory, below, name) <
               (int)sizeof candidate &&
           os_resolve_path(candidate, path);
}

/* In the build tree; in an installation, even one that has been moved; or where it was to go. */
static void find_library(const char *name, char path[OS_PATH_BYTES])
{
    static const char libraries[] = LIBRARY_DIRECTORY;
    const size_t prefix = strlen(EXEC_PREFIX);
    char own[OS_PATH_BYTES], sibling[OS_PATH_BYTES];
    const char *below = strncmp(libraries, EXEC_PREFIX, prefix) == 0 ? &libraries[prefix] : "lib";
    snprintf(sibling, sizeof sibling, "/../%s", below);
    bool is_near = os_own_directory(own) &&
                   (find_in(own, "/.libs", name, path) || find_in(own, sibling, name, path));
    if (!is_near && !find_in(libraries, "", name, path))
        quit(STATUS_OWN_FAILURE, "cannot find %s, beside gcrun or in %s", name, libraries);
}

static void prepare_dotnet(void)
{
    char library[OS_PATH_BYTES];
    find_library("libgc-dotnet.so", library);
    if (!os_set_environment("DOTNET_GCPath", library))
        quit(STATUS_OWN_FAILURE, "out of memory");
}

static void prepare_preloading(const char *program)
{
    const char *obstacle = os_obstacle_to_preloading(program);
    if (obstacle != NULL)
        quit(OS_CANNOT_RUN, "%s: cannot preload the collector, because %s", program, obstacle);
    char library[OS_PATH_BYTES];
    find_library("libgc-preload.so", library);
    if (!os_preload(library))
        quit(STATUS_OWN_FAILURE, "%s: the loader takes no path with a space or a colon", library);
}

int main(int count, char **arguments)
{
    struct command command = command_line_read(arguments + (count > 0));
    char program[OS_PATH_BYTES];
    struct os_verdict verdict = os_find_program(command.arguments[0], program);
    if (verdict.status == OS_CAN_RUN) {
        if (command.is_dotnet)
            prepare_dotnet();
        else
            prepare_preloading(program);
        verdict = os_become(program, command.arguments);
    }
    quit((int)verdict.status, "%s: %s", command.arguments[0], verdict.reason);
}
