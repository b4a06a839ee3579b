/* A program may hold its own copy of an exported variable, by a copy relocation, and may write it
 * at any time. So the collector reads each one through its symbol, whenever it needs it. */
#include "src/base/client.h"

#include "src/base/log.h"

void *client_no_memory(size_t size)
{
    (void)size;
    return NULL;
}

void client_no_other_roots(void)
{
}

/* log_fatal has printed the message by the time that it calls the handler. */
static void let_abort(const char *message)
{
    (void)message;
}

struct client client = {.warn = log_warning, .least_allowance = 1};

int GC_all_interior_pointers = 1;
int GC_dont_expand;
int GC_dont_gc;
int GC_dont_precollect;
int GC_finalize_on_demand;
int GC_find_leak;
int GC_full_freq = 19;
int GC_java_finalization = 1;
int GC_no_dls;
int GC_parallel;
int GC_use_entire_heap;
GC_word GC_free_space_divisor = 3;
GC_word GC_gc_no;
GC_word GC_max_retries;
GC_word GC_non_gc_bytes;
unsigned long GC_time_limit = GC_TIME_UNLIMITED;
char *GC_stackbottom;
void *GC_least_plausible_heap_addr = (void *)UINTPTR_MAX;
void *GC_greatest_plausible_heap_addr;
GC_abort_func GC_on_abort = let_abort;
GC_finalizer_notifier_proc GC_finalizer_notifier;
GC_on_heap_resize_proc GC_on_heap_resize;
GC_oom_func GC_oom_fn = client_no_memory;
GC_push_other_roots_proc GC_push_other_roots = client_no_other_roots;
