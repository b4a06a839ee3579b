/* A pause lasts from the request to stop the world until the world has been started again. */
#include "bench/common/collector.h"
#include "bench/common/histogram.h"

/* Events arrive under the collector's lock, which guards these. */
static uint64_t pause_began_ns, total_pause_ns;
static GC_word collections_before;
static Histogram times_to_stop, pauses;

static void GC_CALLBACK time_pause(GC_EventType event)
{
    if (event == GC_EVENT_PRE_STOP_WORLD) {
        pause_began_ns = now_ns();
    } else if (event == GC_EVENT_POST_STOP_WORLD) {
        histogram_add(&times_to_stop, now_ns() - pause_began_ns);
    } else if (event == GC_EVENT_POST_START_WORLD) {
        uint64_t pause_ns = now_ns() - pause_began_ns;
        histogram_add(&pauses, pause_ns);
        total_pause_ns += pause_ns;
    }
}

static void *GC_CALLBACK out_of_memory(size_t size)
{
    (void)size;
    fail("there is enough memory");
}

void start_collector(void)
{
    GC_INIT();
    GC_set_oom_fn(out_of_memory);
    GC_set_on_collection_event(time_pause);
    collections_before = GC_get_gc_no();
    if (getenv("BENCH_START_MARKERS") != NULL)
        GC_start_mark_threads();
}

static void *GC_CALLBACK clear_records(void *unused)
{
    times_to_stop = pauses = (Histogram){0};
    total_pause_ns = 0;
    return unused;
}

void forget_pauses(void)
{
    GC_call_with_alloc_lock(clear_records, NULL);
    collections_before = GC_get_gc_no();
}

void print_pauses(void)
{
    GC_set_on_collection_event(NULL);
    require(pauses.count > 0 || GC_get_gc_no() <= collections_before,
            "the collector reports its pauses");
    print_figure("collections", (double)(GC_get_gc_no() - collections_before));
    print_figure("pauses", (double)pauses.count);
    print_figure("longest_pause_ms", (double)pauses.longest_ns / 1e6);
    print_figure("total_pause_ms", (double)total_pause_ns / 1e6);
    print_histogram("stop", &times_to_stop);
    print_histogram("pause", &pauses);
}
