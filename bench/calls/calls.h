/*
 * Each function repeats one entry point, and prints the figure ns_per_call. `size` multiplies
 * what the cost could depend on: the size of an object, or the number of objects or threads.
 */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <string.h>

#include "bench/common/collector.h"

static inline void print_time_per_call(uint64_t began_ns, size_t calls)
{
    print_figure("ns_per_call", (double)(now_ns() - began_ns) / (double)calls);
}

uint64_t time_malloc(double size);
uint64_t time_malloc_atomic(double size);
uint64_t time_malloc_uncollectable(double size);
uint64_t time_malloc_many(double size);
uint64_t time_generic_malloc_many(double size);
uint64_t time_generic_malloc(double size);
uint64_t time_malloc_explicitly_typed(double size);
uint64_t time_strdup(double size);
uint64_t time_realloc(double size);
uint64_t time_free(double size);
uint64_t time_base(double size);
uint64_t time_size(double size);
uint64_t time_register_link(double size);
uint64_t time_register_finalizer(double size);
uint64_t time_gcollect(double size);
uint64_t time_call_with_alloc_lock(double size);
uint64_t time_do_blocking(double size);
uint64_t time_pthread_create(double size);
uint64_t time_register_my_thread(double size);

#endif
