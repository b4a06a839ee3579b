/* The interfaces between the .NET 10 runtime and a standalone collector. Each is a C++ object whose
 * first word points to its methods, so the order of the members here is the protocol. They keep
 * the runtime's names. An object of the managed heap travels as its address. */
#ifndef SRC_DOTNET_INTERFACE_H
#define SRC_DOTNET_INTERFACE_H

#include "src/base/basics.h"

#define UNUSED __attribute__((unused))

enum { RUNTIME_MAJOR = 4, COLLECTOR_MAJOR = 5, COLLECTOR_MINOR = 5 };
enum { RESULT_OK = 0, RESULT_FAIL = (int32_t)0x80004005, RESULT_NO_MEMORY = (int32_t)0x8007000e };
enum { YOUNG_GENERATION = 0, OLD_GENERATION = 2 };

struct version_info {
    uint32_t major, minor, build;
    const char *name;
};

/* The start of a table for debuggers, which arrives holding the version that the runtime expects.
 */
struct debugger_variables {
    uint8_t major, minor;
};

/* The runtime makes an object at `next`, without a call, if it would end at or below `limit`. */
struct allocation_context {
    uintptr_t next;
    uintptr_t limit;
    size_t small_bytes;
    size_t large_bytes;
    /* The rest is the collector's own. */
    struct range window;
    int uncounted_bytes;
};

enum allocation_flag {
    ALLOCATE_FINALIZABLE = 1,
    ALLOCATE_WITH_REFERENCES = 2,
    ALLOCATE_UNZEROED = 16,
};

struct scan_context {
    void *thread;
    int thread_number;
    int thread_count;
    uintptr_t stack_limit;
    bool promotion;
    bool concurrent;
    void *for_tracing[3];
};

enum { ROOT_IS_INTERIOR = 1 };

struct barrier_parameters {
    enum { BARRIER_INITIALIZE = 2 } operation;
    bool runtime_is_suspended;
    bool checks_upper_bound;
    uintptr_t cards, card_bundles; /* each less the entry number of `heap.start` */
    struct range heap;
    struct range ephemeral; /* storing a reference into this range marks a card */
    void *write_watch;
    void *regions;
    uint8_t region_shift;
    bool bitwise;
};

struct segment_info {
    uintptr_t base;
    size_t first_object, allocated, committed, reserved;
};

enum handle_type {
    HANDLE_WEAK_SHORT = 0,
    HANDLE_WEAK_LONG = 1,
    HANDLE_STRONG = 2,
    HANDLE_PINNED = 3,
    HANDLE_COUNTED = 5,
    HANDLE_DEPENDENT = 6,
    HANDLE_WEAK_INTERIOR = 10,
};

enum collection_mode { COLLECT_IF_USEFUL = 4, COLLECT_AGGRESSIVELY = 16 };
enum cycle_kind { CYCLE_ANY, CYCLE_EPHEMERAL, CYCLE_BLOCKING, CYCLE_BACKGROUND };
enum no_gc_start { NO_GC_STARTED, NO_GC_NO_MEMORY, NO_GC_TOO_LARGE, NO_GC_ALREADY };
enum no_gc_end { NO_GC_ENDED, NO_GC_NOT_STARTED, NO_GC_INDUCED, NO_GC_EXCEEDED };
enum configuration_type { CONFIGURED_NUMBER, CONFIGURED_TEXT, CONFIGURED_SWITCH };

struct generation_info {
    uint64_t size_before, fragmentation_before, size_after, fragmentation_after;
};

enum { REPORTED_GENERATIONS = 5, REPORTED_PAUSES = 2 };

struct handle;
struct frozen_segment;

typedef void root_callback(uintptr_t *place, struct scan_context *context, uint32_t flags);
typedef void weak_callback(uintptr_t *place, uintptr_t *extra, uintptr_t first, uintptr_t second);
typedef void context_callback(struct allocation_context *context, void *argument);
typedef void configuration_callback(void *context, const char *name, const char *public_key,
                                    enum configuration_type type, int64_t value);

/* A method that Gleaner never calls, or that never looks at its arguments. */
typedef void opaque_method(void);

/* IGCToCLR, as far as it is used. */
struct runtime_methods {
    void (*SuspendEE)(void *self, int reason);
    void (*RestartEE)(void *self, bool finished);
    void (*GcScanRoots)(void *self, root_callback *, int condemned, int oldest,
                        struct scan_context *);
    void (*GcStartWork)(void *self, int condemned, int oldest);
    void (*BeforeGcScanRoots)(void *self, int condemned, bool in_background, bool concurrent);
    void (*AfterGcScanRoots)(void *self, int condemned, int oldest, struct scan_context *);
    void (*GcDone)(void *self, int condemned);
    bool (*RefCountedHandleCallbacks)(void *self, uintptr_t object);
    void (*SyncBlockCacheWeakPtrScan)(void *self, weak_callback *, uintptr_t, uintptr_t);
    opaque_method *SyncBlockCacheDemote;
    void (*SyncBlockCachePromotionsGranted)(void *self, int oldest);
    opaque_method *GetActiveSyncBlockCount;
    opaque_method *IsPreemptiveGCDisabled;
    bool (*EnablePreemptiveGC)(void *self);
    void (*DisablePreemptiveGC)(void *self);
    opaque_method *GetThread;
    opaque_method *GetAllocContext;
    void (*GcEnumAllocContexts)(void *self, context_callback *, void *argument);
    uintptr_t (*GetLoaderAllocatorObjectForGC)(void *self, uintptr_t object);
    opaque_method *CreateThread;
    opaque_method *DiagGCStart;
    opaque_method *DiagUpdateGenerationBounds;
    opaque_method *DiagGCEnd;
    opaque_method *DiagWalkFReachableObjects;
    opaque_method *DiagWalkSurvivors;
    opaque_method *DiagWalkUOHSurvivors;
    opaque_method *DiagWalkBGCSurvivors;
    void (*StompWriteBarrier)(void *self, struct barrier_parameters *);
    void (*EnableFinalization)(void *self, bool has_work);
    opaque_method *HandleFatalError;
    bool (*EagerFinalized)(void *self, uintptr_t object);
    opaque_method *GetFreeObjectMethodTable;
    bool (*GetBooleanConfigValue)(void *self, const char *name, const char *public_key, bool *);
    bool (*GetIntConfigValue)(void *self, const char *name, const char *public_key, int64_t *);
};

/* IGCHeap. */
struct heap_methods {
    opaque_method *IsValidSegmentSize;
    opaque_method *IsValidGen0MaxSize;
    opaque_method *GetValidSegmentSize;
    opaque_method *SetReservedVMLimit;
    opaque_method *WaitUntilConcurrentGCComplete;
    bool (*IsConcurrentGCInProgress)(void *self);
    opaque_method *TemporaryEnableConcurrentGC;
    opaque_method *TemporaryDisableConcurrentGC;
    bool (*IsConcurrentGCEnabled)(void *self);
    int32_t (*WaitUntilConcurrentGCCompleteAsync)(void *self, int milliseconds);
    size_t (*GetNumberOfFinalizable)(void *self);
    uintptr_t (*GetNextFinalizable)(void *self);
    void (*GetMemoryInfo)(void *self, uint64_t *high_load, uint64_t *available, uint64_t *load,
                          uint64_t *heap_size, uint64_t *fragmentation, uint64_t *committed,
                          uint64_t *promoted, uint64_t *pinned, uint64_t *awaiting_finalization,
                          uint64_t *index, uint32_t *generation, uint32_t *pause_share,
                          bool *compacted, bool *concurrent, struct generation_info *generations,
                          uint64_t *pauses, enum cycle_kind kind);
    uint32_t (*GetMemoryLoad)(void *self);
    int (*GetGcLatencyMode)(void *self);
    int (*SetGcLatencyMode)(void *self, int mode);
    int (*GetLOHCompactionMode)(void *self);
    opaque_method *SetLOHCompactionMode;
    bool (*RegisterForFullGCNotification)(void *self, uint32_t old_share, uint32_t large_share);
    bool (*CancelFullGCNotification)(void *self);
    int (*WaitForFullGCApproach)(void *self, int milliseconds);
    int (*WaitForFullGCComplete)(void *self, int milliseconds);
    unsigned (*WhichGeneration)(void *self, uintptr_t object);
    int (*CollectionCount)(void *self, int generation, int background_only);
    enum no_gc_start (*StartNoGCRegion)(void *self, uint64_t bytes, bool knows_large,
                                        uint64_t large_bytes, bool never_collect);
    enum no_gc_end (*EndNoGCRegion)(void *self);
    size_t (*GetTotalBytesInUse)(void *self);
    uint64_t (*GetTotalAllocatedBytes)(void *self);
    int32_t (*GarbageCollect)(void *self, int generation, bool low_memory, int mode);
    unsigned (*GetMaxGeneration)(void *self);
    void (*SetFinalizationRun)(void *self, uintptr_t object);
    bool (*RegisterForFinalization)(void *self, int generation, uintptr_t object);
    int (*GetLastGCPercentTimeInGC)(void *self);
    size_t (*GetLastGCGenerationSize)(void *self, int generation);
    int32_t (*Initialize)(void *self);
    bool (*IsPromoted)(void *self, uintptr_t object);
    bool (*IsHeapPointer)(void *self, uintptr_t address, bool small_only);
    unsigned (*GetCondemnedGeneration)(void *self);
    bool (*IsGCInProgressHelper)(void *self, bool or_starting);
    unsigned (*GetGcCount)(void *self);
    bool (*IsThreadUsingAllocationContextHeap)(void *self, struct allocation_context *, int heap);
    bool (*IsEphemeral)(void *self, uintptr_t object);
    uint32_t (*WaitUntilGCComplete)(void *self, bool or_starting);
    void (*FixAllocContext)(void *self, struct allocation_context *, void *argument, void *heap);
    size_t (*GetCurrentObjSize)(void *self);
    void (*SetGCInProgress)(void *self, bool in_progress);
    bool (*RuntimeStructuresValid)(void *self);
    opaque_method *SetSuspensionPending;
    opaque_method *SetYieldProcessorScalingFactor;
    opaque_method *Shutdown;
    size_t (*GetLastGCStartTime)(void *self, int generation);
    size_t (*GetLastGCDuration)(void *self, int generation);
    size_t (*GetNow)(void *self);
    uintptr_t (*Alloc)(void *self, struct allocation_context *, size_t bytes, uint32_t flags);
    opaque_method *PublishObject;
    void (*SetWaitForGCEvent)(void *self);
    void (*ResetWaitForGCEvent)(void *self);
    bool (*IsLargeObject)(void *self, uintptr_t object);
    opaque_method *ValidateObjectMember;
    uintptr_t (*NextObj)(void *self, uintptr_t object);
    uintptr_t (*GetContainingObject)(void *self, uintptr_t address, bool condemned_only);
    opaque_method *DiagWalkObject;
    opaque_method *DiagWalkObject2;
    opaque_method *DiagWalkHeap;
    opaque_method *DiagWalkSurvivorsWithType;
    opaque_method *DiagWalkFinalizeQueue;
    opaque_method *DiagScanFinalizeQueue;
    opaque_method *DiagScanHandles;
    opaque_method *DiagScanDependentHandles;
    opaque_method *DiagDescrGenerations;
    opaque_method *DiagTraceGCSegments;
    opaque_method *DiagGetGCSettings;
    opaque_method *StressHeap;
    struct frozen_segment *(*RegisterFrozenSegment)(void *self, const struct segment_info *);
    void (*UnregisterFrozenSegment)(void *self, struct frozen_segment *);
    bool (*IsInFrozenSegment)(void *self, uintptr_t object);
    opaque_method *ControlEvents;
    opaque_method *ControlPrivateEvents;
    opaque_method *GetGenerationWithRange;
    int64_t (*GetTotalPauseDuration)(void *self);
    void (*EnumerateConfigurationValues)(void *self, void *context, configuration_callback *);
    opaque_method *UpdateFrozenSegment;
    int (*RefreshMemoryLimit)(void *self);
    int (*EnableNoGCRegionCallback)(void *self, void *callback, uint64_t threshold);
    void *(*GetExtraWorkForFinalization)(void *self);
    uint64_t (*GetGenerationBudget)(void *self, int generation);
    size_t (*GetLOHThreshold)(void *self);
    opaque_method *DiagWalkHeapWithACHandling;
    opaque_method *NullBridgeObjectsWeakRefs;
};

_Static_assert(sizeof(struct heap_methods) == 89 * WORD_BYTES, "IGCHeap 5.5 has 89 methods");

/* IGCHandleStore. */
struct handle_store_methods {
    opaque_method *Uproot;
    bool (*ContainsHandle)(void *self, struct handle *);
    struct handle *(*CreateHandleOfType)(void *self, uintptr_t object, enum handle_type);
    struct handle *(*CreateHandleOfTypeOnHeap)(void *self, uintptr_t object, enum handle_type,
                                               int heap);
    struct handle *(*CreateHandleWithExtraInfo)(void *self, uintptr_t object, enum handle_type,
                                                uintptr_t extra);
    struct handle *(*CreateDependentHandle)(void *self, uintptr_t primary, uintptr_t secondary);
    opaque_method *Destructor;
    opaque_method *DeletingDestructor;
};

struct handle_store {
    const struct handle_store_methods *methods;
};

/* IGCHandleManager. */
struct handle_manager_methods {
    bool (*Initialize)(void *self);
    opaque_method *Shutdown;
    const struct handle_store *(*GetGlobalHandleStore)(void *self);
    opaque_method *CreateHandleStore;
    opaque_method *DestroyHandleStore;
    struct handle *(*CreateGlobalHandleOfType)(void *self, uintptr_t object, enum handle_type);
    struct handle *(*CreateDuplicateHandle)(void *self, struct handle *);
    void (*DestroyHandleOfType)(void *self, struct handle *, enum handle_type);
    void (*DestroyHandleOfUnknownType)(void *self, struct handle *);
    void (*SetExtraInfoForHandle)(void *self, struct handle *, enum handle_type, uintptr_t extra);
    uintptr_t (*GetExtraInfoFromHandle)(void *self, struct handle *);
    void (*StoreObjectInHandle)(void *self, struct handle *, uintptr_t object);
    bool (*StoreObjectInHandleIfNull)(void *self, struct handle *, uintptr_t object);
    void (*SetDependentHandleSecondary)(void *self, struct handle *, uintptr_t object);
    uintptr_t (*GetDependentHandleSecondary)(void *self, struct handle *);
    uintptr_t (*InterlockedCompareExchangeObjectInHandle)(void *self, struct handle *,
                                                          uintptr_t object, uintptr_t expected);
    enum handle_type (*HandleFetchType)(void *self, struct handle *);
    opaque_method *TraceRefCountedHandles;
};

struct runtime {
    const struct runtime_methods *methods;
};

struct heap_interface {
    const struct heap_methods *methods;
};

struct handle_manager {
    const struct handle_manager_methods *methods;
};

#endif
