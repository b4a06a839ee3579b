/* The limits of control groups. */
#ifndef OS_LINUX_CGROUP_H
#define OS_LINUX_CGROUP_H

#include <stdint.h>

/* `membership` is a file like /proc/self/cgroup, and `root` is where the groups are mounted. Both
 * return UINT64_MAX when there is no limit. */
uint64_t cgroup_processors(const char *membership, const char *root);
uint64_t cgroup_memory(const char *membership, const char *root);

#endif
