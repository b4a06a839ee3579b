/* A pause under the .NET runtime, which stops its own threads and reports their roots. */
#ifndef SRC_DOTNET_STEPS_H
#define SRC_DOTNET_STEPS_H

#include "src/base/managed.h"
#include "src/dotnet/interface.h"

INTERNAL const struct managed_runtime dotnet_steps;

struct cycle_record {
    size_t number; /* 0 if there has been none */
    int generation;
    size_t queued_finalizers;
    uint64_t started_at;
    uint64_t pause_ns;
};

/* Written with the world stopped. A generation is set as soon as its cycle starts. */
INTERNAL struct cycle_record latest_cycles[CYCLE_BACKGROUND + 1];

#endif
