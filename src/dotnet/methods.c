#include "src/dotnet/methods.h"

#include "src/base/client.h"
#include "src/base/mutex.h"
#include "src/collect/collector.h"
#include "src/collect/upkeep.h"
#include "src/dotnet/anchors.h"
#include "src/dotnet/cards.h"
#include "src/dotnet/contexts.h"
#include "src/dotnet/figures.h"
#include "src/dotnet/finalization.h"
#include "src/dotnet/runtime.h"
#include "src/dotnet/steps.h"
#include "src/heap/blocks.h"

#include <stdlib.h>

/* Contexts are counted whole, so a region without collections gets this much beyond its request. */
#define REGION_SLACK MIB

enum {
    LATENCY_BATCH = 0,
    LATENCY_NO_GC_REGION = 4,
    NOTIFICATION_NOT_APPLICABLE = 4,
    CALLBACK_HAS_NO_BUDGET = 2,
    COMPACTION_NOT_REQUESTED = 1,
    LARGE_OBJECT_BYTES = 85000,
};

static int32_t initialize(UNUSED void *self)
{
    bool was_cooperative = runtime_lock();
    figures_start();
    planning_revise();
    bool started = cards_start();
    runtime_unlock(was_cooperative);
    return started ? RESULT_OK : RESULT_NO_MEMORY;
}

/* Collections. */

static int latency_mode = LATENCY_BATCH;

/* The heap lock guards it. */
static struct {
    bool entered;
    bool induced;
    GC_word cycles_before;
} no_gc;

static int32_t collect(UNUSED void *self, int generation, bool low_memory, int mode)
{
    bool was_cooperative = runtime_lock();
    if (mode & COLLECT_IF_USEFUL) {
        if (!no_gc.entered)
            collector_make_way(0);
    } else {
        no_gc.induced |= GC_gc_no == no_gc.cycles_before;
        if (generation == YOUNG_GENERATION)
            collector_collect_young();
        else
            collector_collect(NULL);
    }
    if (low_memory || (mode & COLLECT_AGGRESSIVELY))
        upkeep_release_all();
    runtime_unlock_after_collecting(was_cooperative);
    return RESULT_OK;
}

static bool has_room_for(size_t bytes)
{
    return bytes <= excess_over(footprint.limit, footprint.span_bytes);
}

static enum no_gc_start enter_no_gc_region(size_t bytes, bool never_collect)
{
    if (no_gc.entered)
        return NO_GC_ALREADY;
    if (bytes > min_size(footprint.limit, blocks_capacity()))
        return NO_GC_TOO_LARGE;
    if (!has_room_for(bytes + REGION_SLACK) && !never_collect)
        collector_collect(NULL);
    if (!has_room_for(bytes + REGION_SLACK))
        return NO_GC_NO_MEMORY;
    contexts_put_off_collection(bytes + REGION_SLACK);
    no_gc.entered = true;
    no_gc.induced = false;
    no_gc.cycles_before = GC_gc_no;
    return NO_GC_STARTED;
}

static enum no_gc_start start_no_gc_region(UNUSED void *self, uint64_t bytes,
                                           UNUSED bool knows_large, UNUSED uint64_t large_bytes,
                                           bool never_collect)
{
    bool was_cooperative = runtime_lock();
    enum no_gc_start status = enter_no_gc_region(bytes, never_collect);
    runtime_unlock(was_cooperative);
    return status;
}

static enum no_gc_end end_no_gc_region(UNUSED void *self)
{
    bool was_cooperative = runtime_lock();
    enum no_gc_end status = !no_gc.entered                    ? NO_GC_NOT_STARTED
                            : GC_gc_no == no_gc.cycles_before ? NO_GC_ENDED
                            : no_gc.induced                   ? NO_GC_INDUCED
                                                              : NO_GC_EXCEEDED;
    no_gc.entered = false;
    contexts_put_off_collection(0);
    runtime_unlock(was_cooperative);
    return status;
}

static int get_latency_mode(UNUSED void *self)
{
    return no_gc.entered && GC_gc_no == no_gc.cycles_before ? LATENCY_NO_GC_REGION : latency_mode;
}

/* Returns whether it refuses. */
static int set_latency_mode(void *self, int mode)
{
    if (get_latency_mode(self) == LATENCY_NO_GC_REGION)
        return true;
    latency_mode = mode;
    return false;
}

static unsigned cycle_count(UNUSED void *self)
{
    return (unsigned)GC_gc_no;
}

static unsigned condemned_generation(UNUSED void *self)
{
    return (unsigned)latest_cycles[CYCLE_ANY].generation;
}

static size_t queued_finalizers(UNUSED void *self)
{
    return finalization_queued();
}

/* The runtime keeps the state of its own suspensions here. */

static volatile unsigned suspended, threads_must_wait;

static void set_suspended(UNUSED void *self, bool value)
{
    AO_int_store_release(&suspended, value);
}

static bool is_suspended(UNUSED void *self, UNUSED bool or_starting)
{
    return AO_int_load_acquire(&suspended);
}

static void hold_threads(UNUSED void *self)
{
    AO_int_store_release(&threads_must_wait, true);
}

static void release_threads(UNUSED void *self)
{
    AO_int_store_release(&threads_must_wait, false);
    os_wake_all(&threads_must_wait);
}

static uint32_t wait_for_release(UNUSED void *self, UNUSED bool or_starting)
{
    while (AO_int_load_acquire(&threads_must_wait))
        os_wait(&threads_must_wait, true, OS_FOREVER);
    return 0;
}

/* The runtime suspends itself to ask for the precise figure. */
static uint64_t allocated_bytes(void *self)
{
    return contexts_allocated_bytes(is_suspended(self, false));
}

/* What the context still holds goes back with the next sweep. */
static void close_context(UNUSED void *self, struct allocation_context *context,
                          UNUSED void *argument, UNUSED void *heap_number)
{
    contexts_report(context);
}

/* Questions about objects. */

/* Either colour means old, since the colours change places before the world has stopped. */
static bool is_young(UNUSED void *self, uintptr_t object)
{
    return heap_holds(object) && !(AO_char_load(slot_at(object).state) & (STATE_EVEN | STATE_ODD));
}

static unsigned generation_of(void *self, uintptr_t object)
{
    if (!heap_holds(object))
        return INT32_MAX;
    return is_young(self, object) ? YOUNG_GENERATION : OLD_GENERATION;
}

static bool is_marked(UNUSED void *self, uintptr_t object)
{
    return survives(object);
}

static bool is_large(UNUSED void *self, uintptr_t object)
{
    return size_of(object) >= LARGE_OBJECT_BYTES;
}

static bool is_in_heap(UNUSED void *self, uintptr_t address, bool small_only)
{
    struct object slot;
    return object_find(address, &slot) && !(small_only && slot.bytes >= LARGE_OBJECT_BYTES);
}

static uintptr_t containing_object(UNUSED void *self, uintptr_t address, UNUSED bool condemned_only)
{
    return object_around(address);
}

/* Frozen segments hold objects that never die and never point into the heap. */

struct frozen_segment {
    struct range range;
    struct frozen_segment *next;
};

static struct mutex frozen_lock;
static struct frozen_segment *frozen_segments;

static struct frozen_segment *add_frozen(UNUSED void *self, const struct segment_info *info)
{
    struct frozen_segment *segment = malloc(sizeof *segment);
    if (segment == NULL)
        return NULL;
    mutex_lock(&frozen_lock);
    *segment = (struct frozen_segment){range_at(info->base, info->reserved), frozen_segments};
    frozen_segments = segment;
    mutex_unlock(&frozen_lock);
    return segment;
}

static void remove_frozen(UNUSED void *self, struct frozen_segment *segment)
{
    mutex_lock(&frozen_lock);
    struct frozen_segment **link = &frozen_segments;
    while (*link != segment)
        link = &(*link)->next;
    *link = segment->next;
    mutex_unlock(&frozen_lock);
    free(segment);
}

static bool is_frozen(UNUSED void *self, uintptr_t object)
{
    mutex_lock(&frozen_lock);
    const struct frozen_segment *segment = frozen_segments;
    while (segment != NULL && !range_holds(segment->range, object))
        segment = segment->next;
    mutex_unlock(&frozen_lock);
    return segment != NULL;
}

/* Answers that never change. */

static bool yes(UNUSED void *self)
{
    return true;
}

static bool no(UNUSED void *self)
{
    return false;
}

static unsigned oldest_generation(UNUSED void *self)
{
    return OLD_GENERATION;
}

static size_t large_object_bytes(UNUSED void *self)
{
    return LARGE_OBJECT_BYTES;
}

/* Otherwise the runtime reports none of that thread's roots. */
static bool owns_every_thread(UNUSED void *self, UNUSED struct allocation_context *context,
                              UNUSED int heap_number)
{
    return true;
}

static int32_t nothing_to_wait_for(UNUSED void *self, UNUSED int milliseconds)
{
    return RESULT_OK;
}

static int never_compacts(UNUSED void *self)
{
    return COMPACTION_NOT_REQUESTED;
}

static bool decline_notification(UNUSED void *self, UNUSED uint32_t old_share,
                                 UNUSED uint32_t large_share)
{
    return false;
}

static int no_notification(UNUSED void *self, UNUSED int milliseconds)
{
    return NOTIFICATION_NOT_APPLICABLE;
}

static int decline_callback(UNUSED void *self, UNUSED void *callback, UNUSED uint64_t threshold)
{
    return CALLBACK_HAS_NO_BUDGET;
}

static void *no_extra_work(UNUSED void *self)
{
    return NULL;
}

static uintptr_t next_object_unknown(UNUSED void *self, UNUSED uintptr_t object)
{
    return 0;
}

UNSUPPORTED(IsValidSegmentSize)
UNSUPPORTED(IsValidGen0MaxSize)
UNSUPPORTED(GetValidSegmentSize)
UNSUPPORTED(SetReservedVMLimit)
UNSUPPORTED(ValidateObjectMember)
UNSUPPORTED(DiagWalkObject)
UNSUPPORTED(DiagWalkObject2)
UNSUPPORTED(DiagWalkHeap)
UNSUPPORTED(DiagWalkSurvivorsWithType)
UNSUPPORTED(DiagWalkFinalizeQueue)
UNSUPPORTED(DiagScanFinalizeQueue)
UNSUPPORTED(DiagScanHandles)
UNSUPPORTED(DiagScanDependentHandles)
UNSUPPORTED(StressHeap)
UNSUPPORTED(GetGenerationWithRange)
UNSUPPORTED(DiagWalkHeapWithACHandling)
UNSUPPORTED(NullBridgeObjectsWeakRefs)

static const struct heap_methods methods = {
    .IsValidSegmentSize = unsupported_IsValidSegmentSize,
    .IsValidGen0MaxSize = unsupported_IsValidGen0MaxSize,
    .GetValidSegmentSize = unsupported_GetValidSegmentSize,
    .SetReservedVMLimit = unsupported_SetReservedVMLimit,
    .WaitUntilConcurrentGCComplete = runtime_ignore,
    .IsConcurrentGCInProgress = no,
    .TemporaryEnableConcurrentGC = runtime_ignore,
    .TemporaryDisableConcurrentGC = runtime_ignore,
    .IsConcurrentGCEnabled = no,
    .WaitUntilConcurrentGCCompleteAsync = nothing_to_wait_for,
    .GetNumberOfFinalizable = queued_finalizers,
    .GetNextFinalizable = finalization_take,
    .GetMemoryInfo = figures_memory_info,
    .GetMemoryLoad = figures_memory_load,
    .GetGcLatencyMode = get_latency_mode,
    .SetGcLatencyMode = set_latency_mode,
    .GetLOHCompactionMode = never_compacts,
    .SetLOHCompactionMode = runtime_ignore,
    .RegisterForFullGCNotification = decline_notification,
    .CancelFullGCNotification = no,
    .WaitForFullGCApproach = no_notification,
    .WaitForFullGCComplete = no_notification,
    .WhichGeneration = generation_of,
    .CollectionCount = figures_collections,
    .StartNoGCRegion = start_no_gc_region,
    .EndNoGCRegion = end_no_gc_region,
    .GetTotalBytesInUse = figures_swept_used_bytes,
    .GetTotalAllocatedBytes = allocated_bytes,
    .GarbageCollect = collect,
    .GetMaxGeneration = oldest_generation,
    .SetFinalizationRun = finalization_suppress,
    .RegisterForFinalization = finalization_register_again,
    .GetLastGCPercentTimeInGC = figures_percent_paused,
    .GetLastGCGenerationSize = figures_generation_bytes,
    .Initialize = initialize,
    .IsPromoted = is_marked,
    .IsHeapPointer = is_in_heap,
    .GetCondemnedGeneration = condemned_generation,
    .IsGCInProgressHelper = is_suspended,
    .GetGcCount = cycle_count,
    .IsThreadUsingAllocationContextHeap = owns_every_thread,
    .IsEphemeral = is_young,
    .WaitUntilGCComplete = wait_for_release,
    .FixAllocContext = close_context,
    .GetCurrentObjSize = figures_used_bytes,
    .SetGCInProgress = set_suspended,
    .RuntimeStructuresValid = yes,
    .SetSuspensionPending = runtime_ignore,
    .SetYieldProcessorScalingFactor = runtime_ignore,
    .Shutdown = runtime_ignore,
    .GetLastGCStartTime = figures_last_start,
    .GetLastGCDuration = figures_last_duration,
    .GetNow = figures_now,
    .Alloc = contexts_allocate,
    .PublishObject = runtime_ignore,
    .SetWaitForGCEvent = release_threads,
    .ResetWaitForGCEvent = hold_threads,
    .IsLargeObject = is_large,
    .ValidateObjectMember = unsupported_ValidateObjectMember,
    .NextObj = next_object_unknown,
    .GetContainingObject = containing_object,
    .DiagWalkObject = unsupported_DiagWalkObject,
    .DiagWalkObject2 = unsupported_DiagWalkObject2,
    .DiagWalkHeap = unsupported_DiagWalkHeap,
    .DiagWalkSurvivorsWithType = unsupported_DiagWalkSurvivorsWithType,
    .DiagWalkFinalizeQueue = unsupported_DiagWalkFinalizeQueue,
    .DiagScanFinalizeQueue = unsupported_DiagScanFinalizeQueue,
    .DiagScanHandles = unsupported_DiagScanHandles,
    .DiagScanDependentHandles = unsupported_DiagScanDependentHandles,
    .DiagDescrGenerations = runtime_ignore,
    .DiagTraceGCSegments = runtime_ignore,
    .DiagGetGCSettings = runtime_ignore,
    .StressHeap = unsupported_StressHeap,
    .RegisterFrozenSegment = add_frozen,
    .UnregisterFrozenSegment = remove_frozen,
    .IsInFrozenSegment = is_frozen,
    .ControlEvents = runtime_ignore,
    .ControlPrivateEvents = runtime_ignore,
    .GetGenerationWithRange = unsupported_GetGenerationWithRange,
    .GetTotalPauseDuration = figures_paused_ticks,
    .EnumerateConfigurationValues = figures_each_setting,
    .UpdateFrozenSegment = runtime_ignore,
    .RefreshMemoryLimit = figures_refresh_limit,
    .EnableNoGCRegionCallback = decline_callback,
    .GetExtraWorkForFinalization = no_extra_work,
    .GetGenerationBudget = figures_budget,
    .GetLOHThreshold = large_object_bytes,
    .DiagWalkHeapWithACHandling = unsupported_DiagWalkHeapWithACHandling,
    .NullBridgeObjectsWeakRefs = unsupported_NullBridgeObjectsWeakRefs,
};

const struct heap_interface heap_interface = {&methods};
