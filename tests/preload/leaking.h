/* A case puts the only pointer to a list in some odd place, leaks a great deal of the list's own
 * size, and then checks both that the leak was reclaimed and that the list was not. */
#ifndef TESTS_PRELOAD_LEAKING_H
#define TESTS_PRELOAD_LEAKING_H

#include "tests/support/cases.h"

#include "tests/linked/linux/process.h"

#include <sys/mman.h>
#include <unistd.h>

#define LEAK_BYTES (300 * MIB)
#define PEAK_BYTES (100 * MIB)
#define PAGE ((size_t)4096)

/* So many that stale copies of a few pointers cannot pass a case. */
enum { LISTS = 64 };

struct node {
    struct node *next;
    uint64_t stamps[6];
};

void *must_malloc(size_t size);

struct node *list_new(size_t seed);
void list_check(const struct node *list, size_t seed);

/* The same for an array of LISTS places, `stride` apart. */
void lists_fill(struct node **places, size_t stride);
void lists_check(struct node *const *places, size_t stride);

/* Allocates, overwrites and drops this many bytes. */
void leak(size_t bytes);

size_t peak_bytes(void);

/* Checks that there have been collections, and that the process has stayed under PEAK_BYTES. */
void check_bounded(void);

void leak_and_check_bounded(void);

/* Checks that no collection is completed, even on request. */
void leak_and_check_refused(void);

#endif
