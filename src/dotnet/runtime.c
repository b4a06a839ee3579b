#include "src/dotnet/runtime.h"

#include "src/collect/startup.h"
#include "src/collect/upkeep.h"
#include "src/thread/heap_lock.h"

struct runtime *runtime;

bool runtime_lock(void)
{
    bool was_cooperative = runtime->methods->EnablePreemptiveGC(runtime);
    startup_attach();
    upkeep_attend(false);
    heap_lock();
    return was_cooperative;
}

void runtime_unlock(bool was_cooperative)
{
    if (was_cooperative)
        runtime->methods->DisablePreemptiveGC(runtime);
    heap_unlock();
}

/* A collection may have left helpers to be started, which needs the lock again. */
void runtime_unlock_after_collecting(bool was_cooperative)
{
    heap_unlock();
    upkeep_attend(false);
    if (was_cooperative)
        runtime->methods->DisablePreemptiveGC(runtime);
}

void runtime_ignore(void)
{
}
