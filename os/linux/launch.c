#include "os/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on a chain of "#!" lines, and on each. */
enum { MOST_INTERPRETERS = 5, FIRST_LINE_BYTES = 256 };

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

bool os_resolve_path(const char *path, char resolved[OS_PATH_BYTES])
{
    return realpath(path, resolved) != NULL;
}

bool os_own_directory(char directory[OS_PATH_BYTES])
{
    if (!os_resolve_path("/proc/self/exe", directory))
        return false;
    *strrchr(directory, '/') = '\0';
    return true;
}

bool os_set_environment(const char *name, const char *value)
{
    return setenv(name, value, true) == 0;
}

bool os_preload(const char *library)
{
    const char *others = getenv("LD_PRELOAD");
    char *list;
    if (strpbrk(library, " :") != NULL ||
        asprintf(&list, "%s%s%s", library, others != NULL ? ":" : "",
                 others != NULL ? others : "") < 0)
        return false;
    bool set = os_set_environment("LD_PRELOAD", list);
    free(list);
    return set;
}

static struct os_verdict verdict_of(int error)
{
    return (struct os_verdict){error == ENOENT ? OS_NOT_FOUND : OS_CANNOT_RUN, strerror(error)};
}

static struct os_verdict judge_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return verdict_of(errno);
    if (!S_ISREG(status.st_mode))
        return verdict_of(S_ISDIR(status.st_mode) ? EISDIR : EACCES);
    return (struct os_verdict){OS_CAN_RUN, NULL};
}

bool os_is_program(const char *path)
{
    char start[SELFMAG] = "";
    int file = judge_file(path).status == OS_CAN_RUN ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_read = read(file, start, sizeof start) > 0;
    close(file);
    return is_read && (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
}

struct os_verdict os_find_program(const char *command, char path[OS_PATH_BYTES])
{
    if (strchr(command, '/') != NULL)
        return snprintf(path, OS_PATH_BYTES, "%s", command) < OS_PATH_BYTES
                   ? judge_file(path)
                   : verdict_of(ENAMETOOLONG);
    struct os_verdict best = {OS_NOT_FOUND, "command not found"};
    const char *list = getenv("PATH");
    for (const char *entry = list != NULL ? list : "/bin:/usr/bin";; entry++) {
        int length = (int)strcspn(entry, ":");
        struct stat status;
        /* An empty entry stands for the current directory. */
        if (snprintf(path, OS_PATH_BYTES, "%.*s%s/%s", length, entry, length == 0 ? "." : "",
                     command) < OS_PATH_BYTES &&
            stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            best = judge_file(path);
        entry += length;
        if (best.status == OS_CAN_RUN || *entry == '\0')
            return best;
    }
}

static bool names_a_loader(int file, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) segment;
    for (size_t i = 0; i < header->e_phnum; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_INTERP)
            return true;
    return false;
}

static const char *obstacle_in_contents(int file)
{
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header.e_machine != own_header.e_machine)
        return "it is built for another processor";
    return names_a_loader(file, &header) ? NULL : "it is statically linked";
}

static const char *obstacle_in_privileges(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    if (status.st_mode & S_ISUID)
        return "it is set-uid";
    if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP))
        return "it is set-gid";
    bool gains_capabilities = getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
    return gains_capabilities ? "it has file capabilities" : NULL;
}

/* What counts for a script is its interpreter. */
const char *os_obstacle_to_preloading(const char *path)
{
    char line[FIRST_LINE_BYTES + 1];
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        const char *privileges = obstacle_in_privileges(path);
        int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file < 0)
            return privileges;
        const char *contents = obstacle_in_contents(file);
        memset(line, 0, sizeof line);
        bool is_script = read(file, line, FIRST_LINE_BYTES) > 2 && strncmp(line, "#!", 2) == 0;
        close(file);
        if (!is_script)
            return privileges != NULL ? privileges : contents;
        char *interpreter = line + 2 + strspn(line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return NULL;
}

/* Unlike execv, this hands a script with no "#!" line to the shell. */
struct os_verdict os_become(const char *path, char *const *arguments)
{
    execvp(path, arguments);
    return verdict_of(errno);
}
