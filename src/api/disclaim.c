/* Disclaim procedures, which the sweep calls, and the finalized objects that are built on one. */
#include "gc/gc_disclaim.h"
#include "src/alloc/allocate.h"
#include "src/api/entry.h"

struct finalized_object {
    const struct GC_finalizer_closure *closure; /* NULL until the allocation ends */
    char contents[];
};

static volatile unsigned finalized_kind;

void GC_register_disclaim_proc(int number, GC_disclaim_proc procedure, int mark_from_all)
{
    struct kind *kind = &kinds[api_kind(number, __func__)];
    api_lock_attached();
    collector_settle();
    if (!GC_find_leak) {
        kind->disclaim = procedure;
        kind->keeps_referents = mark_from_all != 0;
    }
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;)
        if (span_kind(span) == kind)
            bits_fill(heap_map(MAP_WATCHED), span, span + 1, kind_is_watched(kind));
    heap_unlock();
}

static int finalize(void *start)
{
    struct finalized_object *object = start;
    if (object->closure != NULL)
        object->closure->proc(object->contents, object->closure->cd);
    return 0;
}

void GC_init_finalized_malloc(void)
{
    api_lock_attached();
    if (finalized_kind == 0) {
        unsigned kind = api_add_kind(kinds[KIND_NORMAL]);
        kinds[kind].disclaim = GC_find_leak ? NULL : finalize;
        kinds[kind].keeps_referents = !GC_find_leak;
        GC_register_displacement(offsetof(struct finalized_object, contents));
        AO_int_store_release(&finalized_kind, kind);
    }
    heap_unlock();
}

void *GC_finalized_malloc(size_t size, const struct GC_finalizer_closure *closure)
{
    if (UNLIKELY(AO_int_load_acquire(&finalized_kind) == 0))
        GC_init_finalized_malloc();
    struct finalized_object *object =
        allocate(saturating_add(size, sizeof *object), finalized_kind);
    if (object == NULL)
        return NULL;
    object->closure = closure;
    return object->contents;
}
