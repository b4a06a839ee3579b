/* What every benchmark program needs: checks, repeatable random numbers, a clock and output. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((noreturn)) static inline void fail(const char *expectation)
{
    (void)fprintf(stderr, "failed: %s\n", expectation);
    _Exit(EXIT_FAILURE);
}

static inline void require(bool holds, const char *expectation)
{
    if (!holds)
        fail(expectation);
}

static inline double parse_positive(const char *text)
{
    char *end = NULL;
    double value = strtod(text, &end);
    require(*end == '\0' && value > 0 && value < 1e9, "a numeric argument is above 0, below 1e9");
    return value;
}

/* `count` times `scale`, but never zero. */
static inline size_t scaled(size_t count, double scale)
{
    size_t result = (size_t)((double)count * scale);
    return result > 0 ? result : 1;
}

/* Folds a value into a checksum. The order of the values matters. */
static inline uint64_t mix(uint64_t checksum, uint64_t value)
{
    uint64_t product = (checksum ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (product ^ (product >> 29)) + 1;
}

/* A linear congruential generator, so that every platform sees the same sequence. */
typedef struct {
    uint64_t state;
} Random;

/* `limit` is at most 2^32. */
static inline size_t random_below(Random *random, size_t limit)
{
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(((random->state >> 32) * limit) >> 32);
}

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Makes the compiler assume that the object is read and written here. */
static inline void escape(const void *object)
{
    __asm__ volatile("" : : "r"(object) : "memory");
}

/* The driver collects these lines, and requires all other output to be the same in every run. */
static inline void print_figure(const char *name, double value)
{
    printf("figure %s %.9g\n", name, value);
}

static inline void print_checksum(uint64_t checksum)
{
    printf("checksum %016" PRIx64 "\n", checksum);
}

#endif
