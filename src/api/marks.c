/* Mark bits. The program holds the lock, but may be anywhere in a cycle: in a hook, in a disclaim
 * procedure, or running beside a trace that it knows nothing of. */
#include "src/api/entry.h"
#include "src/base/settings.h"
#include "src/collect/cycle.h"
#include "src/mark/roots.h"
#include "src/mark/team.h"

static bool is_in_pause(void)
{
    return AO_int_load(&marking.world_stopped) != 0;
}

static bool is_beside_trace(void)
{
    return heap.tracing && !is_in_pause();
}

/* Beside a trace, the colour of the collection before still counts. */
static uint8_t marked_states(void)
{
    return is_beside_trace() ? STATE_EVEN | STATE_ODD : heap.black;
}

static void set_colour(const struct object *object, uint8_t colour)
{
    AO_char_store(object->state, colour | (AO_char_load(object->state) & STATE_FREED));
}

/* An uncollectable object counts as marked from birth. */
int GC_is_marked(const void *address)
{
    struct object object;
    return object_find((uintptr_t)address, &object) &&
           (kinds[object.kind].uncollectable || (AO_char_load(object.state) & marked_states()));
}

void GC_set_mark_bit(const void *address)
{
    struct object object;
    if (!object_find((uintptr_t)address, &object))
        return;
    if (is_in_pause()) {
        set_colour(&object, heap.black);
        /* GC_VERIFY expects every marked object to have been scanned. */
        if (settings.verify && heap.blocks[object.span].scan != SCAN_NOTHING)
            roots_add(object_range(&object), ROOT_PUSHED);
        return;
    }
    heap_lock();
    if (is_beside_trace())
        marker_mark_object(team_lead(), &object);
    else
        set_colour(&object, heap.black);
    heap.spans[object.span].holds_old = true;
    cycle_distrust_marks();
    heap_unlock();
}

/* Neither a trace nor a sweep that is under way would look for the object again. */
void GC_clear_mark_bit(const void *address)
{
    struct object object;
    if (is_beside_trace() || !GC_is_marked(address) || !object_find((uintptr_t)address, &object))
        return;
    set_colour(&object, bits_get(heap_map(MAP_UNSWEPT), object.span) ? STATE_KEPT : STATE_YOUNG);
    bits_set(heap_map(MAP_YOUNG), object.span);
    cycle_distrust_marks();
}

/* Whether the object is a slot that some thread has yet to hand out. */
static bool is_withheld(const struct object *object)
{
    for_each_thread (thread) {
        const struct bin *bins = thread->cache.owned[object->kind];
        if (bins != NULL &&
            bin_withholds(&bins[heap.spans[object->span].size_class], slot_at(object->start)))
            return true;
    }
    return false;
}

struct enumeration {
    GC_reachable_object_proc visit;
    void *data;
};

/* A slot that a thread has yet to hand out is marked when it is uncollectable. */
static void show_object(const struct object *object, void *context)
{
    const struct enumeration *enumeration = context;
    if (!object_is_freed(object->start) &&
        !(kinds[object->kind].uncollectable && is_withheld(object)))
        enumeration->visit((void *)object->start, object->bytes, enumeration->data);
}

void GC_enumerate_reachable_objects_inner(GC_reachable_object_proc visit, void *data)
{
    api_lock();
    heap_each_object(marked_states(), show_object, &(struct enumeration){visit, data});
    heap_unlock();
}
