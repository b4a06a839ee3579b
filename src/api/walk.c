/* Showing the program its objects and its threads' roots, while it has the world stopped. */
#include "src/api/entry.h"
#include "src/heap/sweep.h"
#include "src/mark/roots.h"
#include "src/thread/safepoint.h"
#include "src/thread/world.h"

static bool caller_has_stopped_the_world(void)
{
    return current.lock_depth > 0 && world_is_stopped();
}

struct heap_walk {
    GC_object_visitor visit;
    void *data;
    uint64_t withheld[MOST_SLOTS / 64]; /* slots of this span that threads have yet to hand out */
};

static void note_withheld(struct bits withheld, size_t span)
{
    bits_fill(withheld, 0, MOST_SLOTS, false);
    for_each_thread (thread) {
        const struct bin *bins = thread->cache.owned[heap.blocks[span].kind];
        const struct bin *bin = bins != NULL ? &bins[heap.spans[span].size_class] : NULL;
        for (size_t index = 0; bin != NULL && bin->span == span && index < span_slots(span);
             index++)
            if (bin_withholds(bin, slot_at(object_in_span(span, index).start)))
                bits_set(withheld, index);
    }
}

static void show_object(const struct object *object, void *context)
{
    struct heap_walk *walk = context;
    if (!bits_get((struct bits){walk->withheld, 1}, slot_at(object->start).index) &&
        !object_is_freed(object->start))
        walk->visit((void *)object->start, object->bytes, walk->data);
}

int GC_walk_heap(GC_object_visitor visit, void *data)
{
    if (!caller_has_stopped_the_world())
        return 0;
    struct heap_walk walk = {.visit = visit, .data = data};
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;) {
        note_withheld((struct bits){walk.withheld, 1}, span);
        span_each_object(span, sweep_lasting_states(span), show_object, &walk);
    }
    return 1;
}

/* The root visitor has no context of its own. */
static struct {
    GC_root_visitor visit;
    void *data;
    const struct thread *thread;
} root_walk;

static void show_root(const struct root *root)
{
    struct range words = range_shrink(root->range, WORD_BYTES);
    if (!range_is_empty(words))
        root_walk.visit((void *)thread_name(root_walk.thread), (void *const *)words.start,
                        range_size(words) / WORD_BYTES, root_walk.data);
}

int GC_walk_thread_roots(GC_root_visitor visit, void *data)
{
    struct thread *self = thread_self();
    if (self == NULL || !caller_has_stopped_the_world())
        return 0;
    struct snapshot_level outer = snapshot_level(self);
    if (!snapshot_take(self, 0))
        return 0;
    bool complete = true;
    root_walk.visit = visit;
    root_walk.data = data;
    for_each_thread (thread) {
        root_walk.thread = thread;
        if (thread_is_scanned(thread) && roots_each_of_thread(thread, show_root) != NULL)
            complete = false;
    }
    snapshot_drop(self, outer);
    return complete;
}
