/* Starting the collector, and asking for collections or holding them off. */
#include "src/api/entry.h"
#include "src/base/settings.h"
#include "src/heap/blocks.h"
#include "src/thread/world.h"

#include <errno.h>

/* libgc exports these, for memory that a program manages itself, but declares them in no header. */
GC_API void GC_incr_bytes_allocd(size_t bytes);
GC_API void GC_incr_bytes_freed(size_t bytes);

void GC_init(void)
{
    startup_attach();
}

int GC_is_init_called(void)
{
    return (int)AO_int_load_acquire(&startup_is_done);
}

/* The system takes everything back when the process ends. */
void GC_deinit(void)
{
}

/* The collector's own fork handlers are always installed. */
void GC_set_handle_fork(int mode)
{
    (void)mode;
}

void GC_atfork_prepare(void)
{
}

void GC_atfork_parent(void)
{
}

void GC_atfork_child(void)
{
}

static bool collect(GC_stop_func should_stop, bool unmap)
{
    int saved_errno = errno;
    if (startup_attach() == NULL)
        return false;
    world_let_others_run();
    upkeep_call_helpers(false);
    heap_lock();
    bool collected = collector_collect(should_stop);
    if (collected && (unmap || client.unmap_on_collect))
        upkeep_release_all();
    heap_unlock();
    upkeep_attend(true);
    errno = saved_errno;
    return collected;
}

void GC_gcollect(void)
{
    collect(client.should_stop, false);
}

void GC_gcollect_and_unmap(void)
{
    collect(NULL, true);
}

int GC_try_to_collect(GC_stop_func stop)
{
    return collect(stop, false);
}

static bool step(bool start)
{
    int saved_errno = errno;
    api_lock_attached();
    bool under_way = collector_step(start);
    heap_unlock();
    upkeep_attend(true);
    errno = saved_errno;
    return under_way;
}

int GC_collect_a_little(void)
{
    return step(false);
}

void GC_start_incremental_collection(void)
{
    step(true);
}

void GC_enable_incremental(void)
{
    api_lock_attached();
    settings.enable_incremental = true;
    limits_can_track();
    planning_revise();
    heap_unlock();
}

int GC_is_incremental_mode(void)
{
    if (!GC_is_init_called() || !settings.enable_incremental)
        return 0;
    heap_lock();
    bool tracking = limits_can_track();
    heap_unlock();
    return tracking;
}

/* System calls may write anywhere in the heap. */
int GC_incremental_protection_needs(void)
{
    return GC_PROTECTS_NONE;
}

void GC_disable(void)
{
    heap_lock();
    GC_dont_gc++;
    heap_unlock();
}

void GC_enable(void)
{
    heap_lock();
    if (GC_dont_gc > 0)
        GC_dont_gc--;
    heap_unlock();
}

int GC_is_disabled(void)
{
    return GC_dont_gc != 0;
}

int GC_expand_hp(size_t bytes)
{
    api_lock_attached();
    bool grown =
        bytes <= blocks_capacity() && blocks_grow(divide_up(max_size(bytes, 1), BLOCK_BYTES));
    if (grown)
        planning_raise_least_heap(footprint_heap_size());
    heap_unlock();
    return grown;
}

void GC_set_max_heap_size(GC_word bytes)
{
    heap_lock();
    footprint.limit = bytes != 0 ? bytes : SIZE_MAX;
    planning_revise();
    heap_unlock();
}

static void count_external(ptrdiff_t bytes)
{
    heap_lock();
    planning_count_external(bytes);
    heap_unlock();
}

void GC_incr_bytes_allocd(size_t bytes)
{
    count_external((ptrdiff_t)min_size(bytes, PTRDIFF_MAX));
}

void GC_incr_bytes_freed(size_t bytes)
{
    count_external(-(ptrdiff_t)min_size(bytes, PTRDIFF_MAX));
}
