/* The objects of the model. A shape determines all of an object but its few pointer fields, which
 * are spread from its first word to its last; so any object can be checked at any time. */
#ifndef TESTS_MODEL_OBJECT_H
#define TESTS_MODEL_OBJECT_H

#include "tests/support/test.h"

enum kind {
    NORMAL,
    ATOMIC,
    UNCOLLECTABLE,
    ATOMIC_UNCOLLECTABLE,
    OFF_PAGE,
    ALIGNED,
    TYPED,
    BATCHED,
    KIND_COUNT
};

enum { MAX_FIELDS = 4, FULL_SIZE = MAX_FIELDS * sizeof(void *) /* has room for every field */ };

struct shape {
    enum kind kind;
    size_t size;
    uint64_t pattern;
};

void object_init(void);

size_t random_size(uint64_t *random);
struct shape random_shape(uint64_t *random);

/* A place in the object, or just past it, from which a pointer must keep it. */
size_t random_offset(uint64_t *random, struct shape shape);

bool is_uncollectable(struct shape shape);
bool is_resizable(struct shape shape);

size_t field_count(struct shape shape);
char *volatile *field_address(char *object, struct shape shape, size_t field);

/* `batch` is the caller's list of spare objects from GC_malloc_many. */
char *object_new(struct shape shape, void **batch);

/* Writes the pattern, and null in each field. */
void object_fill(char *object, struct shape shape);

/* Checks the pattern within the first `limit` bytes. */
void object_check(const char *object, struct shape shape, size_t limit);

#endif
