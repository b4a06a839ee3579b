/* The thread that collects in the background of a test. */
#include "tests/wrappers/wrappers.h"

static pthread_t collector;
static atomic_bool may_end;
static GC_word cycles_before;

static void *collect_until_told(void *unused)
{
    while (!may_end)
        try_to_collect();
    return unused;
}

void start_collecting(void)
{
    cycles_before = GC_get_gc_no();
    may_end = false;
    collector = start_thread(collect_until_told, NULL);
}

void stop_collecting(void)
{
    CHECK_THAT(GC_get_gc_no(), >, cycles_before);
    may_end = true;
    CHECK(pthread_join(collector, NULL) == 0);
}
