/* libgc-dotnet: the two functions by which the .NET runtime loads a standalone collector. */
#include "src/base/client.h"
#include "src/base/host.h"
#include "src/base/settings.h"
#include "src/collect/startup.h"
#include "src/dotnet/contexts.h"
#include "src/dotnet/finalization.h"
#include "src/dotnet/handles.h"
#include "src/dotnet/methods.h"
#include "src/dotnet/runtime.h"
#include "src/dotnet/steps.h"

/* The runtime alone is several times this size, and stopping it is dear. */
#define LEAST_ALLOWANCE (16 * MIB)

/* Programs here are sized for a collector that compacts, and minor cycles need little room. */
enum { FREE_SPACE_DIVISOR = 5 };

GC_API void GC_VersionInfo(struct version_info *version);
GC_API int32_t GC_Initialize(struct runtime *caller, const struct heap_interface **heap_out,
                             const struct handle_manager **handles_out,
                             const struct debugger_variables *expected);

static void start(void)
{
    if (settings.schedule == SCHEDULE_CONCURRENT) {
        log_problem("ignoring GC_SCHEDULE=concurrent: a .NET program has no concurrent cycles");
        settings.schedule = SCHEDULE_AUTO;
    }
    client.least_allowance = LEAST_ALLOWANCE;
    if (settings.free_space_divisor == 0)
        GC_free_space_divisor = FREE_SPACE_DIVISOR;
    contexts_start();
    handles_start();
    finalization_start();
}

const struct host host = {.managed = &dotnet_steps, .start = start};

static uint32_t runtime_major;

/* It arrives holding the version of the runtime's own interface. */
void GC_VersionInfo(struct version_info *version)
{
    runtime_major = version->major;
    *version = (struct version_info){COLLECTOR_MAJOR, COLLECTOR_MINOR, 0, "Gleaner"};
}

static bool asks_for_conservative_stacks(void)
{
    bool value = false;
    return runtime->methods->GetBooleanConfigValue(runtime, "gcConservative",
                                                   "System.GC.Conservative", &value) &&
           value;
}

int32_t GC_Initialize(struct runtime *caller, const struct heap_interface **heap_out,
                      const struct handle_manager **handles_out,
                      const struct debugger_variables *expected)
{
    if (runtime_major != RUNTIME_MAJOR || expected->major != COLLECTOR_MAJOR ||
        expected->minor != COLLECTOR_MINOR) {
        log_problem("this .NET runtime has collector interface %u.%u and runtime interface %u; "
                    "only %u.%u and %u, those of .NET 10, are supported",
                    expected->major, expected->minor, runtime_major, COLLECTOR_MAJOR,
                    COLLECTOR_MINOR, RUNTIME_MAJOR);
        return RESULT_FAIL;
    }
    runtime = caller;
    if (asks_for_conservative_stacks()) {
        log_problem("DOTNET_gcConservative is not supported: unset it");
        return RESULT_FAIL;
    }
    *heap_out = &heap_interface;
    *handles_out = &handle_manager;
    return startup_ensure() ? RESULT_OK : RESULT_NO_MEMORY;
}
