/* Programs that tell the collector when or how to collect. */
#include "bench/habits/habits.h"

enum { LIST_LENGTH = 20, LIST_BYTES = LIST_LENGTH * 32 };

/* Replaces lists at random, and calls `each_frame` a hundred times on the way. */
static uint64_t play(size_t lists, size_t steps, void (*each_frame)(void))
{
    Random random = {11};
    Cell **world = GC_MALLOC(lists * sizeof *world);
    uint64_t checksum = 0;
    for (size_t step = 0; step < lists + steps; step++) {
        Cell **list = &world[step < lists ? step : random_below(&random, lists)];
        checksum = mix(checksum, check_countdown(*list) + churn(50));
        *list = countdown(LIST_LENGTH);
        if (each_frame != NULL && step % ((lists + steps) / 100 + 1) == 0)
            each_frame();
    }
    return checksum;
}

uint64_t run_explicit(double scale)
{
    return play(scaled(10000, scale), scaled(20000, scale), GC_gcollect);
}

/* The limit is twice what lives. */
uint64_t run_limited(double scale)
{
    const size_t lists = scaled(40000, scale);
    GC_set_max_heap_size(lists * LIST_BYTES * 2 + (2 << 20));
    return play(lists, scaled(100000, scale), NULL);
}

static void collect_a_little(void)
{
    GC_collect_a_little();
}

uint64_t run_incremental(double scale)
{
    GC_enable_incremental();
    return play(scaled(40000, scale), scaled(100000, scale), collect_a_little);
}
