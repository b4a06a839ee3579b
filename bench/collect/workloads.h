/* The collection workloads. They use only libgc's public interface, ISO C and POSIX threads. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <string.h>

#include "bench/common/collector.h"

uint64_t run_trees(double scale);
uint64_t run_lists(double scale);
uint64_t run_strings(double scale);
uint64_t run_persistent(double scale);
uint64_t run_documents(double scale);
uint64_t run_table(double scale);
uint64_t run_graph(double scale);
uint64_t run_buffers(double scale);
uint64_t run_finalizers(double scale);
uint64_t run_threads(double scale);
uint64_t run_interpreter(double scale);
uint64_t run_vectors(double scale);
uint64_t run_queue(double scale);
uint64_t run_bignums(double scale);

#endif
