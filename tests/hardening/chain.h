/* Something to keep: a list whose length and contents follow from a seed beside its root. */
#ifndef TESTS_HARDENING_CHAIN_H
#define TESTS_HARDENING_CHAIN_H

#include "tests/support/test.h"

struct chain {
    struct link *first;
    uint64_t seed;
    size_t length;
};

extern struct allocations {
    bool use_malloc;
    atomic_size_t bytes;
    atomic_size_t refusals;
} allocations;

/* "GC_malloc", or "malloc" where libgc-preload is loaded. */
void choose_allocator(const char *name);

void *allocate(size_t size, bool has_pointers);
void release(void *object);

struct chain chain_new(uint64_t *random);
void chain_check(const struct chain *chain);

/* Both check the old chain first. */
void chain_drop(struct chain *chain);
void chain_renew(struct chain *chain, uint64_t *random);

#endif
