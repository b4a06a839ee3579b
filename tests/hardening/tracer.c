#include "tests/hardening/tracer.h"

#include <inttypes.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/ptrace.h>

enum { CALL_STOP = SIGTRAP | 0x80, CANNOT_TRACE = 77 };

struct code {
    const char *library;
    uintptr_t start, end, file_offset;
};

static void locate(struct code *code, pid_t task)
{
    char line[4096];
    snprintf(line, sizeof line, "/proc/%d/maps", task);
    FILE *maps = fopen(line, "r");
    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        char *rest = line;
        if (strstr(line, " r-xp ") && strstr(line, code->library)) {
            code->start = strtoull(rest, &rest, 16);
            code->end = strtoull(rest + 1, &rest, 16);
            code->file_offset = strtoull(rest + strlen(" r-xp "), NULL, 16);
        }
    }
    fclose(maps);
}

/* A call whose number is -1 is not made, and its result stays as it has been set. */
static void refuse(pid_t task UNUSED, int error UNUSED)
{
#ifdef __x86_64__
    ptrace(PTRACE_POKEUSER, task, offsetof(struct user, regs.orig_rax), -1L);
    ptrace(PTRACE_POKEUSER, task, offsetof(struct user, regs.rax), (long)-error);
#else
    skip("system calls can be failed only on x86-64");
#endif
}

static void meet_call(pid_t task, struct code *code, call_judge *judge)
{
    struct ptrace_syscall_info details = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof details, &details) < 0 ||
        details.op != PTRACE_SYSCALL_INFO_ENTRY)
        return;
    if (code->end == 0)
        locate(code, task);
    uintptr_t address = details.instruction_pointer;
    bool is_inside = address >= code->start && address < code->end;
    int error = judge(&(struct call){details.entry.nr, (const uint64_t *)details.entry.args,
                                     is_inside ? address - code->start + code->file_offset : 0});
    if (error != 0)
        refuse(task, error);
}

static pid_t launch(char **command, unsigned seconds)
{
    int status;
    pid_t program = fork();
    if (program == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(CANNOT_TRACE);
        execv(command[0], command);
        FAIL("cannot run %s", command[0]);
    }
    CHECK(program > 0 && waitpid(program, &status, 0) == program);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_TRACE)
        skip("ptrace is not allowed");
    long options =
        PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_EXITKILL;
    CHECK(ptrace(PTRACE_SETOPTIONS, program, NULL, options) == 0);
    CHECK(ptrace(PTRACE_SYSCALL, program, NULL, NULL) == 0);
    alarm(seconds);
    return program;
}

static int follow(pid_t program, struct code code, call_judge *judge)
{
    for (;;) {
        int status;
        pid_t task = waitpid(-1, &status, __WALL);
        CHECK(task > 0);
        if (!WIFSTOPPED(status)) {
            if (task == program)
                return status;
            continue;
        }
        long signal = WSTOPSIG(status);
        if (signal == CALL_STOP)
            meet_call(task, &code, judge);
        bool is_for_tracer = signal == CALL_STOP || signal == SIGTRAP || signal == SIGSTOP;
        ptrace(PTRACE_SYSCALL, task, NULL, is_for_tracer ? 0 : signal);
    }
}

/* The tracer is a process of its own, whose end takes with it whatever is left of the program. */
int trace_program(char **command, const char *library, call_judge *judge, unsigned seconds)
{
    int status;
    fflush(NULL);
    pid_t tracer = fork();
    if (tracer == 0) {
        status = follow(launch(command, seconds), (struct code){.library = library}, judge);
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
    CHECK(tracer > 0 && waitpid(tracer, &status, 0) == tracer);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_TRACE)
        exit(CANNOT_TRACE);
    return status;
}
