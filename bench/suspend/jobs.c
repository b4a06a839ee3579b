/* Jobs that never block. They poll at each cell of a list, and after each Collatz sequence. */
#include "bench/suspend/suspend.h"

enum { LIST_LENGTH = 500, COLLATZ_STARTS = 300, COLLATZ_STEPS = 14167 };

typedef struct Cell {
    const struct Cell *next;
    uint64_t value;
} Cell;

uint64_t sum_new_list(size_t length)
{
    const Cell *list = NULL;
    for (size_t value = 1; value <= length; value++) {
        Cell *cell = GC_NEW(Cell);
        *cell = (Cell){list, value};
        list = cell;
    }
    uint64_t sum = 0;
    for (; list != NULL; list = list->next) {
        sum += list->value;
        GC_SAFEPOINT();
    }
    require(sum == length * (length + 1) / 2, "a list keeps its values");
    return sum;
}

static uint64_t allocate(int unused)
{
    (void)unused;
    uint64_t operations = 0;
    for (; !time_is_up(); operations++)
        sum_new_list(LIST_LENGTH);
    return operations;
}

static uint64_t collatz_steps(uint64_t number)
{
    uint64_t steps = 0;
    for (; number != 1; steps++)
        number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    return steps;
}

static uint64_t loop(int unused)
{
    (void)unused;
    uint64_t operations = 0;
    for (; !time_is_up(); operations++) {
        uint64_t steps = 0;
        for (uint64_t start = 1; start <= COLLATZ_STARTS; start++) {
            steps += collatz_steps(start);
            GC_SAFEPOINT();
        }
        require(steps == COLLATZ_STEPS, "a stop leaves a computation as it was");
    }
    return operations;
}

void hire_allocators(size_t count)
{
    for (size_t i = 0; i < count; i++)
        hire(allocate, -1);
}

void hire_loopers(size_t count)
{
    for (size_t i = 0; i < count; i++)
        hire(loop, -1);
}
