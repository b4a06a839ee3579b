/* The heap's limit, and the figures that System.GC reports. */
#ifndef SRC_DOTNET_FIGURES_H
#define SRC_DOTNET_FIGURES_H

#include "src/dotnet/interface.h"

/* Hold the heap lock. */
void figures_start(void);

/* Methods of IGCHeap. Most are called where the thread cannot wait for the heap lock, so they read
 * its counters as they stand. Times are in milliseconds, and ticks are 100 ns. */
__typeof__(*(struct heap_methods){0}.GetMemoryInfo) figures_memory_info;
uint32_t figures_memory_load(void *self);
int figures_refresh_limit(void *self);
void figures_each_setting(void *self, void *context, configuration_callback *report);
int figures_collections(void *self, int generation, int background_only);
size_t figures_used_bytes(void *self);
size_t figures_swept_used_bytes(void *self);
size_t figures_generation_bytes(void *self, int generation);
uint64_t figures_budget(void *self, int generation);
int figures_percent_paused(void *self);
int64_t figures_paused_ticks(void *self);
size_t figures_last_start(void *self, int generation);
size_t figures_last_duration(void *self, int generation);
size_t figures_now(void *self);

#endif
