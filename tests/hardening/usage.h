/* What this process has used. */
#ifndef TESTS_HARDENING_USAGE_H
#define TESTS_HARDENING_USAGE_H

#include <stddef.h>

/* Both with the children that have been waited for. */
double user_seconds(void);
double system_seconds(void);

/* A figure of /proc/self/status, such as "VmHWM". Sizes are in KiB. */
size_t status_figure(const char *name);

size_t mapping_count(void);
size_t descriptor_count(void);

#endif
