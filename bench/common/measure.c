/*
 * measure REPORT SECONDS [NAME=VALUE...] PROGRAM [ARGUMENT...]
 *
 * Runs a program and writes its exit status, wall time, CPU time and peak resident memory to
 * REPORT. A process inherits its parent's peak across fork and exec, so the parent has to be
 * something as small as this. The variables are set for the program only.
 */
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/common/support.h"

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void execute(char **command, unsigned time_limit)
{
    alarm(time_limit);
    execvp(command[0], command);
    perror(command[0]);
    _Exit(127);
}

int main(int argc, char **argv)
{
    require(argc > 3, "the arguments are REPORT SECONDS [NAME=VALUE...] PROGRAM [ARGUMENT...]");
    unsigned time_limit = (unsigned)parse_positive(argv[2]);
    char **command = argv + 3;
    for (; command[1] != NULL && command[0][0] != '/' && strchr(*command, '=') != NULL; command++)
        require(putenv(*command) == 0, "the variable can be set");

    uint64_t began_ns = now_ns();
    pid_t child = fork();
    require(child >= 0, "fork succeeds");
    if (child == 0)
        execute(command, time_limit);
    int status = 0;
    struct rusage usage;
    require(wait4(child, &status, 0, &usage) == child, "the program can be waited for");
    double wall = (double)(now_ns() - began_ns) / 1e9;

    FILE *report = fopen(argv[1], "w");
    require(report != NULL, "the report can be created");
    (void)fprintf(report, "%d %.9f %.6f %ld\n",
                  WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), wall,
                  seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    require(fclose(report) == 0, "the report can be written");
    return 0;
}
