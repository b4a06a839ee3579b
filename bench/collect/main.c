/* workloads NAME [SCALE]: runs one collection workload, and prints its checksum and pauses. */
#include "bench/collect/workloads.h"
#include "bench/common/menu.h"

static const Workload menu[] = {
    {"trees", run_trees},
    {"lists", run_lists},
    {"strings", run_strings},
    {"persistent", run_persistent},
    {"documents", run_documents},
    {"table", run_table},
    {"graph", run_graph},
    {"buffers", run_buffers},
    {"finalizers", run_finalizers},
    {"threads", run_threads},
    {"interpreter", run_interpreter},
    {"vectors", run_vectors},
    {"queue", run_queue},
    {"bignums", run_bignums},
};

int main(int argc, char **argv)
{
    start_collector();
    if (run_from_menu(menu, LENGTH(menu), argc, argv))
        print_pauses();
    return 0;
}
