/* A limit may be set on the process's group or on any group above it, in either version of the
 * cgroup interface. The tightest one counts. */
#include "os/linux/cgroup.h"

#include "os/linux/syscall.h"
#include "os/linux/text_file.h"
#include "os/process.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#define MEMBERSHIP "/proc/thread-self/cgroup"
#define ROOT "/sys/fs/cgroup"

enum { PATH_BYTES = 512 };

/* Reads the first `count` numbers of a file. "max" and "-1" are not numbers. */
static bool read_numbers(const char *folder, const char *name, uint64_t *numbers, size_t count)
{
    char path[PATH_BYTES + 32], line[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    /* A line that fills the buffer may have lost the end of a number. */
    if (!text_file_find(path, "", line, sizeof line) || strlen(line) == sizeof line - 1)
        return false;
    const char *text = line;
    for (size_t i = 0; i < count; i++)
        if (!text_take_number(&text, 10, &numbers[i]))
            return false;
    return true;
}

static uint64_t processors_of(const char *folder)
{
    uint64_t quota[2]; /* time allowed, and the period that it is allowed in */
    bool known = read_numbers(folder, "cpu.max", quota, 2) ||
                 (read_numbers(folder, "cpu.cfs_quota_us", &quota[0], 1) &&
                  read_numbers(folder, "cpu.cfs_period_us", &quota[1], 1));
    if (!known || quota[1] == 0)
        return UINT64_MAX;
    return quota[0] < quota[1] ? 1 : quota[0] / quota[1];
}

static uint64_t memory_of(const char *folder)
{
    uint64_t bytes;
    bool known = read_numbers(folder, "memory.max", &bytes, 1) ||
                 read_numbers(folder, "memory.limit_in_bytes", &bytes, 1);
    return known ? bytes : UINT64_MAX;
}

struct query {
    const char *root;
    const char *controller;
    uint64_t (*limit_of)(const char *folder);
    uint64_t tightest;
};

static bool lists_controller(const char *list, const char *controller)
{
    for (size_t length;; list += length + 1) {
        length = strcspn(list, ",:");
        if (length == strlen(controller) && strncmp(list, controller, length) == 0)
            return true;
        if (list[length] != ',')
            return false;
    }
}

/* A line reads "ID:CONTROLLERS:PATH". Version 2 lists no controllers. */
static bool visit_group(const char *line, void *context)
{
    struct query *query = context;
    const char *controllers = strchr(line, ':');
    const char *group = controllers == NULL ? NULL : strchr(++controllers, ':');
    if (group == NULL ||
        (group != controllers && !lists_controller(controllers, query->controller)))
        return true;

    char folder[PATH_BYTES];
    const char *hierarchy = group == controllers ? "" : query->controller;
    snprintf(folder, sizeof folder, "%s/%s%s", query->root, hierarchy, group + 1);
    size_t top = strlen(query->root) + strlen(hierarchy);
    for (char *end = folder + strlen(folder); end != NULL && (size_t)(end - folder) > top;
         end = strrchr(folder, '/')) {
        *end = '\0';
        uint64_t limit = query->limit_of(folder);
        if (limit < query->tightest)
            query->tightest = limit;
    }
    return true;
}

static uint64_t tightest(const char *membership, struct query query)
{
    text_file_each_line(membership, visit_group, &query);
    return query.tightest;
}

uint64_t cgroup_processors(const char *membership, const char *root)
{
    return tightest(membership, (struct query){root, "cpu", processors_of, UINT64_MAX});
}

uint64_t cgroup_memory(const char *membership, const char *root)
{
    return tightest(membership, (struct query){root, "memory", memory_of, UINT64_MAX});
}

unsigned os_processor_count(void)
{
    cpu_set_t allowed = {0};
    if (SYSCALL(SYS_sched_getaffinity, 0, sizeof allowed, &allowed) < 0)
        return 1;
    uint64_t count = (uint64_t)CPU_COUNT(&allowed);
    uint64_t quota = count > 1 ? cgroup_processors(MEMBERSHIP, ROOT) : 1;
    return (unsigned)(quota < count ? quota : count);
}

size_t os_memory_limit(void)
{
    return cgroup_memory(MEMBERSHIP, ROOT);
}
