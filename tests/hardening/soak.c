/* Runs the workload for a long time, and checks that the second half of the run needs no more of
 * anything than the first did. It compares means, since a skipped cycle may make a peak. */
#include "tests/hardening/workload.h"

#include "tests/hardening/usage.h"
#include "tests/support/system.h"

enum { WARMING_ROUNDS = 30, LEAST_ROUNDS_PER_HALF = 45 };

static size_t resident_kib(void)
{
    return status_figure("RssAnon");
}

static size_t writable_kib(void)
{
    return status_figure("VmData");
}

static size_t thread_count(void)
{
    return status_figure("Threads");
}

static struct gauge {
    const char *name;
    size_t (*read)(void);
    size_t slack; /* allowed on top of a quarter more */
    size_t means[2];
} gauges[] = {
    {"KiB resident", resident_kib, 4 * KIB, {0}},
    {"KiB writable", writable_kib, 32 * KIB, {0}},
    {"mappings", mapping_count, 16, {0}},
    {"descriptors", descriptor_count, 4, {0}},
    {"threads", thread_count, 4, {0}},
};

/* Sleeps until the process has used no more than its share of a processor, or the time is up. */
static void rest(double start, double share, double end)
{
    double due = start + (user_seconds() + system_seconds()) / share;
    double seconds = (due < end ? due : end) - seconds_now();
    GC_PREPARE_BLOCKING;
    if (seconds > 0)
        sleep_milliseconds((unsigned)(seconds * 1000));
    GC_FINISH_BLOCKING;
}

static size_t run_half(int half, double start, double share, double end)
{
    size_t rounds = 0;
    for (; rounds < LEAST_ROUNDS_PER_HALF || seconds_now() < end; rounds++) {
        workload_round();
        for (struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++)
            gauge->means[half] += gauge->read();
        rest(start, share, end);
    }
    for (struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++)
        gauge->means[half] /= rounds;
    return rounds;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        FAIL("usage: soak GC_malloc|malloc SECONDS SHARE_OF_A_PROCESSOR");
    double start = seconds_now(), seconds = strtod(argv[2], NULL), share = strtod(argv[3], NULL);
    CHECK(seconds >= 0 && share > 0);

    choose_allocator(argv[1]);
    workload_start(1);
    for (int round = 0; round < WARMING_ROUNDS; round++)
        workload_round();
    size_t rounds = run_half(0, start, share, start + seconds / 2);
    rounds += run_half(1, start, share, start + seconds);
    workload_finish();

    printf("%zu rounds, %zu cycles, %zu MiB allocated", rounds, (size_t)GC_get_gc_no(),
           allocations.bytes / MIB);
    for (const struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++)
        printf("; %zu then %zu %s", gauge->means[0], gauge->means[1], gauge->name);
    putchar('\n');
    for (const struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++)
        if (gauge->means[1] > gauge->means[0] + gauge->means[0] / 4 + gauge->slack)
            FAIL("%s grew", gauge->name);
    CHECK_THAT(allocations.refusals, ==, 0);
    CHECK_THAT(workload_finalized, >, rounds);
    puts("ok");
    return EXIT_SUCCESS;
}
