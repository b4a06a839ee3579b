/* Counts durations in buckets about 3% wide, in fixed space and without allocating. */
#ifndef BENCH_HISTOGRAM_H
#define BENCH_HISTOGRAM_H

#include "bench/common/support.h"

enum { BUCKETS_PER_DOUBLING = 32, HISTOGRAM_BUCKETS = 36 * BUCKETS_PER_DOUBLING };

typedef struct {
    uint32_t buckets[HISTOGRAM_BUCKETS];
    uint64_t count, longest_ns;
} Histogram;

static inline uint64_t bucket_floor_ns(size_t bucket)
{
    size_t doublings = bucket / BUCKETS_PER_DOUBLING;
    uint64_t step = bucket % BUCKETS_PER_DOUBLING;
    return doublings == 0 ? step : (BUCKETS_PER_DOUBLING + step) << (doublings - 1);
}

static inline void histogram_add(Histogram *histogram, uint64_t duration_ns)
{
    size_t bucket = 0;
    uint64_t rest = duration_ns;
    for (; rest / 2 >= BUCKETS_PER_DOUBLING; rest /= 2)
        bucket += BUCKETS_PER_DOUBLING;
    bucket += (size_t)rest;
    histogram->buckets[bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1]++;
    histogram->count++;
    if (duration_ns > histogram->longest_ns)
        histogram->longest_ns = duration_ns;
}

static inline uint64_t histogram_quantile_ns(const Histogram *histogram, double fraction)
{
    uint64_t seen = 0;
    size_t bucket = 0;
    for (; bucket < HISTOGRAM_BUCKETS - 1; bucket++) {
        seen += histogram->buckets[bucket];
        if ((double)seen >= fraction * (double)histogram->count)
            break;
    }
    return bucket_floor_ns(bucket);
}

/* Prints the figures NAME_median_us, NAME_p99_us, NAME_p9999_us and NAME_max_us. */
static inline void print_histogram(const char *name, const Histogram *histogram)
{
    const char *suffixes[] = {"median", "p99", "p9999", "max"};
    uint64_t values_ns[] = {histogram_quantile_ns(histogram, 0.5),
                            histogram_quantile_ns(histogram, 0.99),
                            histogram_quantile_ns(histogram, 0.9999), histogram->longest_ns};
    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        char figure[64];
        (void)snprintf(figure, sizeof figure, "%s_%s_us", name, suffixes[i]);
        print_figure(figure, (double)values_ns[i] / 1e3);
    }
}

#endif
