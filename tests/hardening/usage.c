/* The kernel's accounts, from getrusage and /proc. */
#include "tests/support/test.h"

#include "tests/hardening/usage.h"

#include <dirent.h>
#include <sys/resource.h>

static struct rusage usage_of(int whom)
{
    struct rusage usage;
    CHECK(getrusage(whom, &usage) == 0);
    return usage;
}

static double sum_in_seconds(struct timeval own, struct timeval children)
{
    return (double)(own.tv_sec + children.tv_sec) + (double)(own.tv_usec + children.tv_usec) / 1e6;
}

double user_seconds(void)
{
    return sum_in_seconds(usage_of(RUSAGE_SELF).ru_utime, usage_of(RUSAGE_CHILDREN).ru_utime);
}

double system_seconds(void)
{
    return sum_in_seconds(usage_of(RUSAGE_SELF).ru_stime, usage_of(RUSAGE_CHILDREN).ru_stime);
}

size_t status_figure(const char *name)
{
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file);
    do
        CHECK(fgets(line, sizeof line, file));
    while (strncmp(line, name, strlen(name)) != 0);
    fclose(file);
    return strtoull(line + strlen(name) + 1, NULL, 10);
}

size_t mapping_count(void)
{
    size_t count = 0;
    FILE *file = fopen("/proc/self/maps", "r");
    CHECK(file);
    for (int character; (character = getc_unlocked(file)) != EOF;)
        count += character == '\n';
    fclose(file);
    return count;
}

size_t descriptor_count(void)
{
    size_t count = 0;
    DIR *directory = opendir("/proc/self/fd");
    CHECK(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}
