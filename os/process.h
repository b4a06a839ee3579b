/* The process as a whole: its environment, its limits, its output, and fork. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL when the variable is unset, or when the process is too privileged to trust it. */
const char *os_environment(const char *name);

/* Writes a path that names the same file after a change of directory. False if it does not fit. */
bool os_absolute_path(const char *path, char *absolute, size_t capacity);

uint32_t os_process_id(void);

/* Differs from one run to the next. */
uint64_t os_random_word(void);

/* How many threads can run at once, given affinity and any quota. At least 1. */
unsigned os_processor_count(void);

/* The container's memory limit in bytes, or SIZE_MAX. */
size_t os_memory_limit(void);

enum { OS_STANDARD_ERROR = 2 };

void os_write_text(int descriptor, const char *text, size_t length);

/* Creates the file if need be, and keeps it open no longer than the call. */
bool os_append_text(const char *path, const char *text, size_t length);

void os_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
