/* Toggle references. They are one array, which is a root: a strong reference is a pointer, and a
 * weak one is hidden. The heap lock guards it. */
#include "src/api/entry.h"
#include "src/base/store.h"
#include "src/collect/pause.h"
#include "src/mark/roots.h"

static GC_toggleref_func decide;
static struct vector references;

static uintptr_t reference_to(void *object, GC_ToggleRefStatus status)
{
    return status == GC_TOGGLE_REF_STRONG ? (uintptr_t)object : GC_HIDE_POINTER(object);
}

static void *target_of(uintptr_t reference)
{
    return (intptr_t)reference < 0 ? GC_REVEAL_POINTER(reference) : (void *)reference;
}

/* `judge` may add references, and so move the array. */
static void review(GC_ToggleRefStatus (*judge)(uintptr_t reference))
{
    size_t kept = 0;
    for (size_t index = 0; index < references.count; index++) {
        uintptr_t reference = ((const uintptr_t *)references.items)[index];
        GC_ToggleRefStatus status = judge(reference);
        if (status != GC_TOGGLE_REF_DROP)
            ((uintptr_t *)references.items)[kept++] = reference_to(target_of(reference), status);
    }
    references.count = kept;
}

static GC_ToggleRefStatus present_status(uintptr_t reference)
{
    return (intptr_t)reference < 0 ? GC_TOGGLE_REF_WEAK : GC_TOGGLE_REF_STRONG;
}

static GC_ToggleRefStatus ask_program(uintptr_t reference)
{
    return decide != NULL ? decide(target_of(reference)) : present_status(reference);
}

static GC_ToggleRefStatus drop_if_dead(uintptr_t reference)
{
    return survives((uintptr_t)target_of(reference)) ? present_status(reference)
                                                     : GC_TOGGLE_REF_DROP;
}

static void before_stop(void)
{
    review(ask_program);
}

static void add_as_root(void)
{
    roots_add(range_at((uintptr_t)references.items, references.count * WORD_BYTES), ROOT_OTHER);
}

static void after_finalization(void)
{
    review(drop_if_dead);
}

void GC_set_toggleref_func(GC_toggleref_func callback)
{
    static struct pause_observer observer = {.before_stop = before_stop,
                                             .after_finalization = after_finalization};
    static struct root_provider provider;
    heap_lock();
    if (provider.add == NULL) {
        provider.add = add_as_root;
        roots_add_provider(&provider);
        pause_add_observer(&observer);
    }
    decide = callback;
    heap_unlock();
}

GC_toggleref_func GC_get_toggleref_func(void)
{
    return decide;
}

int GC_toggleref_add(void *object, int is_strong)
{
    if (decide == NULL)
        return GC_SUCCESS;
    api_lock();
    uintptr_t *reference = vector_append(&references, sizeof *reference);
    if (reference != NULL)
        *reference = reference_to(object, is_strong ? GC_TOGGLE_REF_STRONG : GC_TOGGLE_REF_WEAK);
    heap_unlock();
    return reference != NULL ? GC_SUCCESS : GC_NO_MEMORY;
}
