/* A pause lasts from the request to stop the world until the world has been started again. */
#include "bench/common/collector.h"

/* Events arrive under the collector's lock, which guards these. */
static uint64_t pause_began_ns, longest_pause_ns, total_pause_ns, pause_count;

static void GC_CALLBACK time_pause(GC_EventType event)
{
    if (event == GC_EVENT_PRE_STOP_WORLD) {
        pause_began_ns = now_ns();
    } else if (event == GC_EVENT_POST_START_WORLD) {
        uint64_t pause_ns = now_ns() - pause_began_ns;
        pause_count++;
        total_pause_ns += pause_ns;
        if (pause_ns > longest_pause_ns)
            longest_pause_ns = pause_ns;
    }
}

static void *GC_CALLBACK out_of_memory(size_t size)
{
    (void)size;
    require(false, "there is enough memory");
    return NULL;
}

void start_collector(void)
{
    GC_INIT();
    GC_set_oom_fn(out_of_memory);
    GC_set_on_collection_event(time_pause);
    if (getenv("BENCH_START_MARKERS") != NULL)
        GC_start_mark_threads();
}

void print_pauses(void)
{
    GC_set_on_collection_event(NULL);
    print_figure("collections", (double)GC_get_gc_no());
    print_figure("pauses", (double)pause_count);
    print_figure("longest_pause_ms", (double)longest_pause_ns / 1e6);
    print_figure("total_pause_ms", (double)total_pause_ns / 1e6);
}
