/* What the Linux tests ask of the kernel about their own process. */
#ifndef TESTS_LINKED_LINUX_PROCESS_H
#define TESTS_LINKED_LINUX_PROCESS_H

#include <stddef.h>

size_t resident_bytes(void);
size_t thread_count(void);
size_t descriptor_count(void);

void *map_memory(size_t size);

/* From now on, system call `number` fails with `error`; or, if that is 0, kills the process. */
void forbid_system_call(long number, int error);

/* Builds a live heap that is worth helpers and write tracking, and collects beside it. */
void *work_beside_a_large_heap(void);

#endif
