/* calls NAME [SIZE]: times one entry point of the collector. */
#include "bench/calls/calls.h"
#include "bench/common/menu.h"

static const Workload menu[] = {
    {"malloc", time_malloc},
    {"malloc_atomic", time_malloc_atomic},
    {"malloc_uncollectable", time_malloc_uncollectable},
    {"malloc_many", time_malloc_many},
    {"generic_malloc_many", time_generic_malloc_many},
    {"generic_malloc", time_generic_malloc},
    {"malloc_explicitly_typed", time_malloc_explicitly_typed},
    {"strdup", time_strdup},
    {"realloc", time_realloc},
    {"free", time_free},
    {"base", time_base},
    {"size", time_size},
    {"register_link", time_register_link},
    {"register_finalizer", time_register_finalizer},
    {"gcollect", time_gcollect},
    {"call_with_alloc_lock", time_call_with_alloc_lock},
    {"do_blocking", time_do_blocking},
    {"pthread_create", time_pthread_create},
    {"register_my_thread", time_register_my_thread},
};

int main(int argc, char **argv)
{
    start_collector();
    run_from_menu(menu, LENGTH(menu), argc, argv);
    return 0;
}
