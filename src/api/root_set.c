/* Registered roots, and the calls that a root hook makes. */
#include "os/modules.h"
#include "src/api/entry.h"
#include "src/base/wipe.h"
#include "src/collect/cycle.h"
#include "src/mark/marker.h"
#include "src/mark/roots.h"

void GC_add_roots(void *start, void *end)
{
    api_lock();
    if (!roots_register(api_range(start, end)))
        roots_note_lost("a range from GC_add_roots");
    heap_unlock();
}

void GC_remove_roots(void *start, void *end)
{
    api_lock();
    roots_unregister_within(api_range(start, end));
    heap_unlock();
}

void GC_clear_roots(void)
{
    GC_remove_roots(NULL, (void *)(UINTPTR_MAX / 2));
}

/* Without memory for it the range stays a root, which is safe. */
void GC_exclude_static_roots(void *start, void *end)
{
    api_lock();
    roots_exclude(api_range(start, end));
    heap_unlock();
}

void GC_clear_exclusion_table(void)
{
    heap_lock();
    roots_clear_exclusions();
    heap_unlock();
}

void GC_set_all_interior_pointers(int enable)
{
    heap_lock();
    GC_all_interior_pointers = enable != 0;
    if (GC_is_init_called()) {
        collector_settle();
        startup_apply_pointer_rule();
        cycle_distrust_marks();
    }
    heap_unlock();
}

void GC_register_displacement(size_t offset)
{
    if (offset >= MOST_DISPLACEMENT)
        log_fatal("%s(%zu): the most is %d", __func__, offset, MOST_DISPLACEMENT - 1);
    const struct bits displacements = {marking.displacements, 1};
    heap_lock();
    /* Marks made under the old rule may have passed over such pointers. */
    if (!bits_get(displacements, offset)) {
        collector_settle();
        cycle_distrust_marks();
        bits_set(displacements, offset);
    }
    heap_unlock();
}

void GC_push_all(void *start, void *end)
{
    roots_add(api_range(start, end), ROOT_PUSHED);
}

void GC_push_all_eager(void *start, void *end)
{
    roots_add(api_range(start, end), ROOT_OTHER);
}

/* The range may lie in pointer-free objects, whose writes are not tracked, so all of it is pushed.
 */
void GC_push_conditional(void *start, void *end, int all)
{
    (void)all;
    roots_add(api_range(start, end), ROOT_PUSHED);
}

/* The collector keeps its own tables alive. */
void GC_push_finalizer_structures(void)
{
}

struct segment_search {
    uintptr_t address;
    bool found;
};

static void search_segment(const char *path, struct range segment, void *context)
{
    struct segment_search *search = context;
    (void)path;
    search->found |= range_holds(segment, search->address);
}

int GC_is_tmp_root(void *address)
{
    struct segment_search search = {(uintptr_t)address, false};
    heap_lock();
    if (!GC_no_dls && !roots_are_registered_at(search.address) && os_modules_are_settled())
        os_modules_each_segment(search_segment, &search);
    heap_unlock();
    return search.found;
}

void *GC_clear_stack(void *result)
{
    wipe_stack();
    return result;
}
