/* habits NAME [SCALE]: runs one workload, and prints its checksum and pauses. */
#include "bench/common/menu.h"
#include "bench/habits/habits.h"

static const Workload menu[] = {
    {"append", run_append},
    {"images", run_images},
    {"phases", run_phases},
    {"ramp", run_ramp},
    {"sizes", run_sizes},
    {"chain", run_chain},
    {"typed", run_typed},
    {"procedures", run_procedures},
    {"uncollectable", run_uncollectable},
    {"weak", run_weak},
    {"freeing", run_freeing},
    {"debugging", run_debugging},
    {"recursion", run_recursion},
    {"ranges", run_ranges},
    {"explicit", run_explicit},
    {"limited", run_limited},
    {"incremental", run_incremental},
    {"spawn", run_spawn},
    {"crowd", run_crowd},
    {"forks", run_forks},
};

int main(int argc, char **argv)
{
    GC_set_handle_fork(1);
    start_collector();
    if (run_from_menu(menu, LENGTH(menu), argc, argv))
        print_pauses();
    return 0;
}
