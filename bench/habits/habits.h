/* Programs with other habits than those of bench/collect: each leans on one feature, or has one
 * awkward shape. They use only libgc's public interface and POSIX. */
#ifndef BENCH_HABITS_H
#define BENCH_HABITS_H

#include <string.h>

#include "bench/common/collector.h"

typedef struct Cell {
    struct Cell *next;
    size_t value;
} Cell;

static inline Cell *cons(size_t value, Cell *next)
{
    Cell *cell = GC_NEW(Cell);
    *cell = (Cell){next, value};
    return cell;
}

/* The numbers from `length` down to 1. */
static inline Cell *countdown(size_t length)
{
    Cell *list = NULL;
    for (size_t value = 1; value <= length; value++)
        list = cons(value, list);
    return list;
}

static inline size_t check_countdown(const Cell *list)
{
    size_t length = list != NULL ? list->value : 0;
    size_t expected = length;
    for (; list != NULL && list->value == expected; list = list->next)
        expected--;
    require(list == NULL && expected == 0, "a list keeps its numbers");
    return length;
}

/* Allocates about `cells` that die young. */
static inline uint64_t churn(size_t cells)
{
    uint64_t checksum = 0;
    for (size_t done = 0; done < cells; done += 50)
        checksum += check_countdown(countdown(50));
    return checksum;
}

/* Keeps putting short lists in every `stride`th slot, amid garbage. */
static inline uint64_t replace_at_random(Cell **slots, size_t count, size_t stride, double scale)
{
    Random random = {10};
    uint64_t checksum = 0;
    for (size_t step = scaled(400000, scale); step > 0; step--) {
        Cell **slot = &slots[random_below(&random, count) * stride];
        checksum = mix(checksum, check_countdown(*slot) + churn(50));
        *slot = countdown(2);
    }
    return checksum;
}

uint64_t run_append(double scale);
uint64_t run_images(double scale);
uint64_t run_phases(double scale);
uint64_t run_ramp(double scale);
uint64_t run_sizes(double scale);
uint64_t run_chain(double scale);

uint64_t run_typed(double scale);
uint64_t run_procedures(double scale);
uint64_t run_uncollectable(double scale);
uint64_t run_weak(double scale);
uint64_t run_freeing(double scale);
uint64_t run_debugging(double scale);

uint64_t run_recursion(double scale);
uint64_t run_ranges(double scale);

uint64_t run_explicit(double scale);
uint64_t run_limited(double scale);
uint64_t run_incremental(double scale);

uint64_t run_spawn(double scale);
uint64_t run_crowd(double scale);
uint64_t run_forks(double scale);

#endif
