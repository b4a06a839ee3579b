/* exec makes any child send SIGCHLD. So the tool is the child of a go-between, which shares this
 * process's memory, never calls exec, and ends without a signal. */
#include "os/linux/tool.h"

#include "os/linux/mappings.h"
#include "os/linux/syscall.h"
#include "os/process.h"
#include "os/sync.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { STACK_BYTES = 64 << 10 };

struct job {
    const char *const *arguments;
    const char *directories;
    int input, output;
    char *stacks;
};

static int become_tool(void *context)
{
    const struct job *job = context;
    const char *const no_environment[] = {NULL};
    SYSCALL(SYS_dup3, job->input, 0, 0);
    SYSCALL(SYS_dup3, job->output, 1, 0);
    SYSCALL(SYS_dup3, SYSCALL(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY), 2, 0);
    for (const char *rest = job->directories; *rest != '\0'; rest += strspn(rest, ":")) {
        char path[PATH_MAX];
        int length = (int)strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, job->arguments[0]);
        if (rest[0] == '/')
            SYSCALL(SYS_execve, path, job->arguments, no_environment);
        rest += length;
    }
    return 127;
}

static void run_child(int (*body)(void *), char *stack_top, int end_signal, struct job *job)
{
    int child = clone(body, stack_top, CLONE_VM | CLONE_VFORK | end_signal, job);
    while (child > 0 && SYSCALL(SYS_wait4, child, NULL, __WALL) == -EINTR)
        continue;
}

static int go_between(void *context)
{
    struct job *job = context;
    run_child(become_tool, job->stacks + STACK_BYTES, SIGCHLD, job);
    return 0;
}

static void run_between(const char *const *arguments, int input, int output)
{
    long stacks = SYSCALL(SYS_mmap, NULL, 2 * STACK_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (stacks < 0)
        return;
    const char *path = os_environment("PATH");
    struct job job = {arguments, path != NULL ? path : "/usr/bin", input, output, (char *)stacks};
    /* None of the host's handlers may run in a child that shares its memory. */
    uint64_t blocked = os_signals_defer();
    run_child(go_between, job.stacks + 2 * STACK_BYTES, 0, &job);
    os_signals_restore(blocked);
    SYSCALL(SYS_munmap, stacks, 2 * STACK_BYTES);
}

/* It is none of the three that the tool is given. */
static int scratch_file(void)
{
    int file = (int)SYSCALL(SYS_memfd_create, "gleaner", MFD_CLOEXEC);
    int moved = (int)SYSCALL(SYS_fcntl, file, F_DUPFD_CLOEXEC, OS_STANDARD_ERROR + 1);
    close_descriptor(file);
    return moved;
}

void tool_run(const char *const *arguments, void (*ask)(int descriptor, void *context),
              line_visitor *read_answer, void *context)
{
    const int input = scratch_file(), output = scratch_file();
    if (input >= 0 && output >= 0) {
        if (ask != NULL)
            ask(input, context);
        SYSCALL(SYS_lseek, input, 0, SEEK_SET);
        run_between(arguments, input, output);
        char path[64];
        snprintf(path, sizeof path, PROC_THREAD "fd/%d", output);
        text_file_each_line(path, read_answer, context);
    }
    close_descriptor(input);
    close_descriptor(output);
}
