/* statics NAME [SCALE]: a program of its own, since its table would slow every other workload. */
#include "bench/common/menu.h"
#include "bench/habits/habits.h"

enum { STRIDE = 64, MOST_SCALE = 16 };

/* Sized for the largest input, as such tables are. A run uses a part of it. */
static Cell *table[1 << 25];

static uint64_t run_statics(double scale)
{
    require(scale <= MOST_SCALE, "the table is large enough");
    return replace_at_random(table, scaled(LENGTH(table) / MOST_SCALE / STRIDE, scale), STRIDE,
                             scale);
}

int main(int argc, char **argv)
{
    start_collector();
    if (run_from_menu(&(Workload){"statics", run_statics}, 1, argc, argv))
        print_pauses();
    return 0;
}
