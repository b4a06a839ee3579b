/* List pipelines in a functional style. Almost nothing is live at any moment. */
#include "bench/collect/workloads.h"

typedef struct Cell {
    struct Cell *next;
    uint64_t value;
} Cell;

static Cell *cons(uint64_t value, Cell *next)
{
    Cell *cell = GC_NEW(Cell);
    cell->value = value;
    cell->next = next;
    return cell;
}

static Cell *range(uint64_t length)
{
    Cell *list = NULL;
    while (length > 0)
        list = cons(--length, list);
    return list;
}

static Cell *reversed_multiples(const Cell *list, uint64_t factor)
{
    Cell *result = NULL;
    for (; list != NULL; list = list->next)
        result = cons(list->value * factor, result);
    return result;
}

static Cell *reversed_odds(const Cell *list)
{
    Cell *result = NULL;
    for (; list != NULL; list = list->next)
        if (list->value % 2 == 1)
            result = cons(list->value, result);
    return result;
}

static uint64_t sum(const Cell *list)
{
    uint64_t total = 0;
    for (; list != NULL; list = list->next)
        total += list->value;
    return total;
}

uint64_t run_lists(double scale)
{
    Random random = {1};
    uint64_t checksum = 0;
    for (size_t round = scaled(44000, scale); round > 0; round--) {
        uint64_t odds = 1 + random_below(&random, 1000);
        uint64_t total = sum(reversed_odds(reversed_multiples(range(2 * odds), 3)));
        require(total == 3 * odds * odds, "the first n odd numbers sum to n squared");
        checksum = mix(checksum, total);
    }
    return checksum;
}
