/* A large chained hash table whose values are replaced at random: old objects point to new. */
#include "bench/collect/workloads.h"

typedef struct {
    uint64_t key;
    size_t length;
    uint64_t words[];
} Record;

typedef struct Entry {
    struct Entry *next;
    uint64_t key;
    const Record *record;
} Entry;

typedef struct {
    Entry **buckets;
    size_t bucket_count;
} Table;

static Entry *find_or_add(const Table *table, uint64_t key)
{
    Entry **bucket = &table->buckets[mix(0, key) % table->bucket_count];
    for (Entry *entry = *bucket; entry != NULL; entry = entry->next)
        if (entry->key == key)
            return entry;
    Entry *entry = GC_NEW(Entry);
    *entry = (Entry){.next = *bucket, .key = key};
    *bucket = entry;
    return entry;
}

static const Record *new_record(uint64_t key, size_t length)
{
    Record *record = GC_MALLOC(sizeof(Record) + length * sizeof(uint64_t));
    record->key = key;
    record->length = length;
    for (size_t i = 0; i < length; i++)
        record->words[i] = key + i;
    return record;
}

static uint64_t inspect(const Entry *entry)
{
    const Record *record = entry->record;
    size_t last = record->length - 1;
    require(record->key == entry->key && record->words[last] == entry->key + last,
            "an entry holds the record of its key");
    return record->words[last];
}

uint64_t run_table(double scale)
{
    Random random = {5};
    size_t keys = scaled(400000, scale);
    Table table = {GC_MALLOC(keys * sizeof(Entry *)), keys};
    for (size_t step = scaled(3500000, scale); step > 0; step--) {
        uint64_t key = random_below(&random, keys);
        find_or_add(&table, key)->record = new_record(key, 1 + random_below(&random, 16));
    }
    uint64_t checksum = 0;
    for (size_t i = 0; i < table.bucket_count; i++)
        for (const Entry *entry = table.buckets[i]; entry != NULL; entry = entry->next)
            checksum = mix(checksum, inspect(entry));
    return checksum;
}
