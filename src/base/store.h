/* The collector's own malloc. Its memory is never scanned, and it is safe with the world stopped,
 * because every call is made under the heap lock. */
#ifndef SRC_BASE_STORE_H
#define SRC_BASE_STORE_H

#include "src/base/basics.h"

void store_start(void);

/* Zeroed memory, aligned to a cache line, or NULL. */
void *store_allocate(size_t bytes);

/* `bytes` is the size that was asked for. `memory` may be NULL. */
void store_free(void *memory, size_t bytes);

/* A growing array. All zeros is an empty one. */
struct vector {
    void *items;
    size_t count;
    size_t capacity_bytes;
};

bool vector_reserve(struct vector *vector, size_t item_size, size_t count);

/* The place of one more item, or NULL. */
static inline void *vector_append(struct vector *vector, size_t item_size)
{
    if ((vector->count + 1) * item_size > vector->capacity_bytes &&
        !vector_reserve(vector, item_size, vector->count + 1))
        return NULL;
    return (char *)vector->items + vector->count++ * item_size;
}

void vector_free(struct vector *vector);

#endif
