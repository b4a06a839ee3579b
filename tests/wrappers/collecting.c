/* The thread that collects in the background of a test, and a check that it stops the others. */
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

atomic_ulong turns;

static void check_standstill(GC_EventType event)
{
    static unsigned long turns_at_stop;
    if (event == GC_EVENT_MARK_START)
        turns_at_stop = turns;
    if (event == GC_EVENT_MARK_END) {
        usleep(1000);
        CHECK_THAT(turns, ==, turns_at_stop);
    }
}

void watch_for_standstill(void)
{
    GC_set_on_collection_event(check_standstill);
}

void run_through_cycles(void)
{
    for (GC_word goal = GC_get_gc_no() + 10; GC_get_gc_no() < goal; turns++)
        GC_SAFEPOINT();
}
