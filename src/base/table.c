#include "src/base/table.h"

#include <string.h>

enum { LEAST_BUCKETS = 64, WORTH_COMPACTING = 4096 };

/* Pages scatter, but addresses within a page stay together, and so share cache lines. */
static uint32_t *bucket_of(const struct table *table, uintptr_t key)
{
    uint64_t page = (key >> 12) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &table->buckets[(page + (key >> 3)) & (table->bucket_count - 1)];
}

static void chain(struct table *table, size_t index)
{
    struct table_entry *entry = table_at(table, index);
    uint32_t *bucket = bucket_of(table, entry->key);
    entry->next = *bucket;
    *bucket = (uint32_t)index + 1;
}

static bool rehash(struct table *table, size_t bucket_count)
{
    uint32_t *buckets = store_allocate(bucket_count * sizeof *buckets);
    if (buckets == NULL)
        return false;
    store_free(table->buckets, table->bucket_count * sizeof *buckets);
    table->buckets = buckets;
    table->bucket_count = bucket_count;
    for (size_t index = 0; index < table->entries.count; index++)
        if (table_at(table, index)->key != 0)
            chain(table, index);
    return true;
}

void *table_find(const struct table *table, uintptr_t key)
{
    if (table->count == 0)
        return NULL;
    for (uint32_t link = *bucket_of(table, key); link != 0;) {
        struct table_entry *entry = table_at(table, link - 1);
        if (entry->key == key)
            return entry;
        link = entry->next;
    }
    return NULL;
}

void *table_add(struct table *table, uintptr_t key)
{
    if (table->count >= table->bucket_count / 2 &&
        !rehash(table, max_size(2 * table->bucket_count, LEAST_BUCKETS)))
        return NULL;
    size_t index = table->entries.count;
    if (table->vacant != 0) {
        index = table->vacant - 1;
        table->vacant = table_at(table, index)->next;
    } else if (index >= UINT32_MAX - 1 ||
               vector_append(&table->entries, table->entry_size) == NULL) {
        return NULL;
    }
    struct table_entry *entry = table_at(table, index);
    entry->key = key;
    chain(table, index);
    table->count++;
    return entry;
}

void table_remove(struct table *table, struct table_entry *entry)
{
    uint32_t *link = bucket_of(table, entry->key);
    while (table_at(table, *link - 1) != entry)
        link = &table_at(table, *link - 1)->next;
    uint32_t own = *link;
    *link = entry->next;
    entry->key = 0;
    entry->next = table->vacant;
    table->vacant = own;
    table->count--;
}

void table_compact(struct table *table)
{
    if (table->entries.count < WORTH_COMPACTING || table->count > table->entries.count / 8)
        return;
    struct table compact = {.entry_size = table->entry_size};
    for (size_t index = 0; index < table->entries.count; index++) {
        const struct table_entry *entry = table_at(table, index);
        if (entry->key == 0)
            continue;
        struct table_entry *copy = table_add(&compact, entry->key);
        if (copy == NULL) {
            table_free(&compact);
            return;
        }
        copy->tag = entry->tag;
        memcpy(copy + 1, entry + 1, table->entry_size - sizeof *entry);
    }
    table_free(table);
    *table = compact;
}

void table_free(struct table *table)
{
    vector_free(&table->entries);
    store_free(table->buckets, table->bucket_count * sizeof *table->buckets);
    *table = (struct table){.entry_size = table->entry_size};
}
