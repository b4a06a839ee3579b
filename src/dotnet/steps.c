#include "src/dotnet/steps.h"

#include "os/sync.h"
#include "src/base/client.h"
#include "src/base/settings.h"
#include "src/dotnet/anchors.h"
#include "src/dotnet/cards.h"
#include "src/dotnet/contexts.h"
#include "src/dotnet/finalization.h"
#include "src/dotnet/handles.h"
#include "src/dotnet/precise.h"
#include "src/dotnet/runtime.h"

enum { SUSPEND_FOR_COLLECTION = 1 };

struct cycle_record latest_cycles[CYCLE_BACKGROUND + 1];
static uint64_t stop_requested_at;

static void stop(void)
{
    stop_requested_at = os_now();
    runtime->methods->SuspendEE(runtime, SUSPEND_FOR_COLLECTION);
}

static void mark_root(uintptr_t *place, UNUSED struct scan_context *context, uint32_t flags)
{
    precise_mark(flags & ROOT_IS_INTERIOR ? object_around(*place) : *place);
}

static void finish_marking(bool minor)
{
    do
        precise_finish();
    while (handles_mark_dependents(minor));
}

static void mark_reachable(bool minor, int condemned)
{
    struct scan_context context = {.thread_count = 1, .promotion = true};
    if (minor)
        precise_push_cards();
    else
        cards_clean_all();
    runtime->methods->BeforeGcScanRoots(runtime, condemned, false, false);
    runtime->methods->GcScanRoots(runtime, mark_root, condemned, OLD_GENERATION, &context);
    /* What is queued after one cycle is old in the next. */
    if (!minor)
        finalization_mark_queued();
    handles_mark_strong(minor);
    finish_marking(minor);
    runtime->methods->AfterGcScanRoots(runtime, condemned, OLD_GENERATION, &context);
}

static void forget_if_dead(uintptr_t *place, UNUSED uintptr_t *extra, UNUSED uintptr_t first,
                           UNUSED uintptr_t second)
{
    if (!survives(*place))
        *place = 0;
}

static void verify_reference(uintptr_t reference, void *holder)
{
    if (!survives(reference))
        log_fatal("GC_VERIFY: object %p was not marked, but object %p points to it",
                  (void *)reference, holder);
}

static void verify_object(uintptr_t object, UNUSED void *context)
{
    const size_t bytes = size_of(object);
    const uintptr_t start = object - HEADER_BYTES;
    const size_t step = block_is_mixed(slot_at(object).block) ? WORD_BYTES : bytes - 1;
    for (uintptr_t at = start; at < start + bytes; at += step)
        if (!survives(at))
            log_fatal("GC_VERIFY: object %p is marked only in part", (void *)object);
    if (!(type_of(object)->flags & TYPE_HAS_REFERENCES))
        return;
    if (!(*slot_at(object).state & STATE_HAS_REFERENCES))
        log_fatal("GC_VERIFY: object %p would be passed over on a dirty card", (void *)object);
    each_reference(object, bytes, WHOLE_OBJECT, verify_reference, (void *)object);
}

/* Nothing that is marked may lead to anything that is not. */
static void verify(void)
{
    each_marked(verify_object, NULL);
    if (!handles_check())
        log_fatal("GC_VERIFY: a handle refers to an object that was not marked");
}

static void trace(bool minor)
{
    const int condemned = minor ? YOUNG_GENERATION : OLD_GENERATION;
    latest_cycles[CYCLE_ANY].generation = condemned;
    runtime->methods->GcStartWork(runtime, condemned, OLD_GENERATION);
    contexts_retire_all();
    mark_reachable(minor, condemned);

    handles_clear_short(minor);
    finalization_queue_dead(minor);
    finalization_mark_queued();
    finish_marking(minor);
    handles_clear_long(minor);
    runtime->methods->SyncBlockCacheWeakPtrScan(runtime, forget_if_dead, 0, 0);

    if (settings.verify)
        verify();
    runtime->methods->SyncBlockCachePromotionsGranted(runtime, OLD_GENERATION);
    runtime->methods->GcDone(runtime, condemned);
}

static void resume(void)
{
    struct cycle_record *record = &latest_cycles[CYCLE_ANY];
    *record = (struct cycle_record){GC_gc_no, record->generation, finalization_queued(),
                                    stop_requested_at, os_now() - stop_requested_at};
    latest_cycles[record->generation == OLD_GENERATION ? CYCLE_BLOCKING : CYCLE_EPHEMERAL] =
        *record;
    runtime->methods->RestartEE(runtime, true);
    runtime->methods->EnableFinalization(runtime, record->queued_finalizers > 0);
}

const struct managed_runtime dotnet_steps = {stop, resume, trace, precise_work,
                                             precise_rescan_everything};
