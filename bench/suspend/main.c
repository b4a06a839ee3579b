/*
 * suspend EXPERIMENT PROGRAM THREADS SECONDS, where PROGRAM is allocate, loops, server or mix.
 *
 *   stops    the threads work, and the main thread collects every few milliseconds
 *   polls    the threads work, and nothing but their own allocation stops them
 *   blocked  the threads stay blocked, and the main thread collects without a break
 *   region   the threads stay blocked, and the main thread enters and leaves blocking regions
 *
 * BENCH_NO_REGIONS in the environment leaves blocking calls unannotated.
 */
#include <string.h>

#include "bench/common/histogram.h"
#include "bench/suspend/suspend.h"

enum { INTERVAL_MS = 2, STANDBY_MS = 20, REGIONS_PER_CLOCK_READING = 1000 };

static void hire_mix(size_t count)
{
    hire_allocators((count + 2) / 3);
    hire_loopers((count + 1) / 3);
    if (count >= 3)
        hire_servers(count / 3);
}

static void collect_at_intervals(void)
{
    for (sleep_ms(INTERVAL_MS); !time_is_up(); sleep_ms(INTERVAL_MS))
        GC_gcollect();
}

static void collect_constantly(void)
{
    static Histogram collections;
    do {
        uint64_t began_ns = now_ns();
        GC_gcollect();
        histogram_add(&collections, now_ns() - began_ns);
    } while (!time_is_up());
    print_histogram("collection", &collections);
}

static void stand_by(void)
{
    while (!time_is_up())
        sleep_ms(STANDBY_MS);
}

static void *do_nothing(void *argument)
{
    escape(argument);
    return NULL;
}

static void cross_regions(void)
{
    uint64_t regions = 0;
    do {
        for (size_t i = 0; i < REGIONS_PER_CLOCK_READING; i++, regions++)
            in_blocking_region(do_nothing, NULL);
    } while (!time_is_up());
    print_figure("region_ns", (double)timed_ns() / (double)regions);
}

typedef struct {
    const char *name;
    bool crew_works;
    unsigned fewest_collections;
    void (*occupy_main_thread)(void);
} Experiment;

static const Experiment experiments[] = {
    {"stops", true, 2, collect_at_intervals},
    {"polls", true, 0, stand_by},
    {"blocked", false, 2, collect_constantly},
    {"region", false, 0, cross_regions},
};

static const struct {
    const char *name;
    void (*hire)(size_t count);
} programs[] = {
    {"allocate", hire_allocators},
    {"loops", hire_loopers},
    {"server", hire_servers},
    {"mix", hire_mix},
};

static void conduct(const Experiment *experiment, double seconds)
{
    await_crew();
    forget_pauses();
    set_timer(seconds, experiment->fewest_collections);
    if (experiment->crew_works) {
        release_crew();
        experiment->occupy_main_thread();
    } else {
        start_timer();
        experiment->occupy_main_thread();
        release_crew();
    }
    print_figure("operations_per_ms", (double)join_crew() * 1e6 / (double)timed_ns());
    print_pauses();
    print_figure("interrupted_calls", (double)interrupted_calls());
}

int main(int argc, char **argv)
{
    require(argc == 5, "the arguments are EXPERIMENT PROGRAM THREADS SECONDS");
    size_t experiment = 0;
    while (experiment < LENGTH(experiments) && strcmp(argv[1], experiments[experiment].name) != 0)
        experiment++;
    require(experiment < LENGTH(experiments), "EXPERIMENT is stops, polls, blocked or region");
    size_t program = 0;
    while (program < LENGTH(programs) && strcmp(argv[2], programs[program].name) != 0)
        program++;
    require(program < LENGTH(programs), "PROGRAM is allocate, loops, server or mix");

    if (getenv("BENCH_NO_REGIONS") != NULL)
        omit_blocking_regions();
    start_collector();
    programs[program].hire(scaled(1, parse_positive(argv[3])));
    conduct(&experiments[experiment], parse_positive(argv[4]));
    return 0;
}
