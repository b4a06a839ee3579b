/* A hash table keyed by address, in the store. Entries lie in one array, roughly in the order that
 * they were added, so a pass over them walks the heap in order too. An entry keeps its index until
 * table_compact, but its address only until the next table_add. */
#ifndef SRC_BASE_TABLE_H
#define SRC_BASE_TABLE_H

#include "src/base/store.h"

/* Every entry starts with this. */
struct table_entry {
    uintptr_t key; /* 0 in a vacant entry */
    uint32_t next; /* in the bucket, or among the vacant; one more than an index, or 0 */
    uint32_t tag;  /* the user's; it survives removal */
};

/* Set `entry_size`, and leave the rest zero. */
struct table {
    size_t entry_size;
    size_t count;
    struct vector entries; /* the vacant ones too */
    uint32_t *buckets;
    size_t bucket_count;
    uint32_t vacant;
};

static inline struct table_entry *table_at(const struct table *table, size_t index)
{
    return (struct table_entry *)((char *)table->entries.items + index * table->entry_size);
}

static inline size_t table_index(const struct table *table, const struct table_entry *entry)
{
    return (size_t)((const char *)entry - (const char *)table->entries.items) / table->entry_size;
}

void *table_find(const struct table *table, uintptr_t key);

/* The key must be absent, and not 0. The caller fills in the rest. NULL when out of memory. */
void *table_add(struct table *table, uintptr_t key);

void table_remove(struct table *table, struct table_entry *entry);

/* Shrinks a table that has become mostly vacant. */
void table_compact(struct table *table);

void table_free(struct table *table);

#endif
