/* Group-by queries that append rows and numbers to vectors grown with GC_REALLOC. */
#include "bench/collect/workloads.h"

enum { GROUPS = 200, RESULTS_KEPT = 8 };

typedef struct {
    uint64_t group, amount;
} Row;

typedef struct {
    const Row **rows;
    uint64_t *running_totals;
    size_t length, capacity;
} Group;

static void grow(Group *group)
{
    if (group->capacity == 0) {
        group->capacity = 4;
        group->rows = GC_MALLOC(group->capacity * sizeof(Row *));
        group->running_totals = GC_MALLOC_ATOMIC(group->capacity * sizeof(uint64_t));
        return;
    }
    group->capacity += group->capacity / 2;
    group->rows = GC_REALLOC(group->rows, group->capacity * sizeof(Row *));
    group->running_totals = GC_REALLOC(group->running_totals, group->capacity * sizeof(uint64_t));
}

static void append(Group *group, const Row *row)
{
    if (group->length == group->capacity)
        grow(group);
    uint64_t before = group->length > 0 ? group->running_totals[group->length - 1] : 0;
    group->rows[group->length] = row;
    group->running_totals[group->length++] = before + row->amount;
}

/* The sizes are skewed: a few groups get thousands of rows, and many a handful. */
static Group *query(Random *random)
{
    Group *groups = GC_MALLOC(GROUPS * sizeof(Group));
    for (size_t count = random_below(random, 100000); count > 0; count--) {
        Row *row = GC_NEW(Row);
        row->group = random_below(random, GROUPS) >> (count % 8);
        row->amount = random_below(random, 1000);
        append(&groups[row->group], row);
    }
    return groups;
}

static uint64_t inspect(const Group *groups)
{
    uint64_t checksum = 0;
    for (size_t g = 0; groups != NULL && g < GROUPS; g++) {
        uint64_t total = 0;
        for (size_t i = 0; i < groups[g].length; i++) {
            total += groups[g].rows[i]->amount;
            require(groups[g].running_totals[i] == total,
                    "a vector keeps its contents as it grows");
        }
        checksum = mix(checksum, total);
    }
    return checksum;
}

uint64_t run_vectors(double scale)
{
    Random random = {11};
    Group *results[RESULTS_KEPT] = {0};
    uint64_t checksum = 0;
    for (size_t step = RESULTS_KEPT + scaled(600, scale); step > 0; step--) {
        checksum = mix(checksum, inspect(results[step % RESULTS_KEPT]));
        results[step % RESULTS_KEPT] = query(&random);
    }
    return checksum;
}
