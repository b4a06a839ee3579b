/* Finalizers and disappearing links. */
#include "gc/javaxfc.h"
#include "src/api/entry.h"
#include "src/collect/finalizers.h"
#include "src/collect/links.h"

/* A collection empties the tables of what has died, which may make room. */
static bool make_room_in_tables(unsigned attempt)
{
    heap_lock();
    bool collected = attempt == 0 && collector_collect(NULL);
    heap_unlock();
    return collected;
}

static void register_finalizer(void *address, struct finalizer finalizer,
                               enum finalizer_order order, GC_finalization_proc *old_procedure,
                               void **old_data)
{
    struct finalizer old = {0};
    struct object object;
    if (!GC_find_leak && object_find((uintptr_t)address, &object)) {
        for (unsigned attempt = 0;; attempt++) {
            heap_lock();
            bool registered = finalizers_register(object.start, finalizer, order, &old);
            heap_unlock();
            if (registered)
                break;
            if (!make_room_in_tables(attempt)) {
                GC_oom_fn(sizeof finalizer);
                return;
            }
        }
    }
    if (old_procedure != NULL)
        *old_procedure = old.procedure;
    if (old_data != NULL)
        *old_data = old.data;
}

void GC_register_finalizer(void *object, GC_finalization_proc finalizer, void *data,
                           GC_finalization_proc *old_finalizer, void **old_data)
{
    register_finalizer(object, (struct finalizer){finalizer, data}, ORDER_NORMAL, old_finalizer,
                       old_data);
}

void GC_register_finalizer_ignore_self(void *object, GC_finalization_proc finalizer, void *data,
                                       GC_finalization_proc *old_finalizer, void **old_data)
{
    register_finalizer(object, (struct finalizer){finalizer, data}, ORDER_IGNORE_SELF,
                       old_finalizer, old_data);
}

void GC_register_finalizer_no_order(void *object, GC_finalization_proc finalizer, void *data,
                                    GC_finalization_proc *old_finalizer, void **old_data)
{
    register_finalizer(object, (struct finalizer){finalizer, data}, ORDER_NONE, old_finalizer,
                       old_data);
}

void GC_register_finalizer_unreachable(void *object, GC_finalization_proc finalizer, void *data,
                                       GC_finalization_proc *old_finalizer, void **old_data)
{
    register_finalizer(object, (struct finalizer){finalizer, data}, ORDER_UNREACHABLE,
                       old_finalizer, old_data);
}

int GC_should_invoke_finalizers(void)
{
    return finalizers_are_ready();
}

int GC_invoke_finalizers(void)
{
    return finalizers_are_ready() && startup_attach() != NULL ? finalizers_run() : 0;
}

void GC_finalize_all(void)
{
    bool any;
    do {
        api_lock_attached();
        any = finalizers_queue_all();
        heap_unlock();
    } while (finalizers_run() > 0 || any);
}

static bool is_link(void **link)
{
    return link != NULL && (uintptr_t)link % WORD_BYTES == 0;
}

static void check_link(void **link, const char *caller)
{
    if (!is_link(link))
        log_fatal("%s(%p): a link must be an aligned word", caller, (void *)link);
}

static int register_link(enum link_length length, void **link, const void *target,
                         const char *caller)
{
    check_link(link, caller);
    if (GC_find_leak)
        return GC_UNIMPLEMENTED;
    for (unsigned attempt = 0;; attempt++) {
        api_lock();
        int result = links_register(length, link, target);
        heap_unlock();
        if (result != GC_NO_MEMORY || !make_room_in_tables(attempt))
            return result;
    }
}

static int move_link(enum link_length length, void **link, void **new_link, const char *caller)
{
    check_link(new_link, caller);
    heap_lock();
    int result = links_move(length, link, new_link);
    heap_unlock();
    return result;
}

static int unregister_link(enum link_length length, void **link)
{
    heap_lock();
    bool found = links_unregister(length, link);
    heap_unlock();
    return found;
}

int GC_general_register_disappearing_link(void **link, const void *target)
{
    return register_link(LINK_SHORT, link, target, __func__);
}

int GC_register_disappearing_link(void **link)
{
    void *holder = GC_base(link);
    if (holder == NULL)
        log_fatal("%s(%p): the link is not inside an object", __func__, (void *)link);
    return register_link(LINK_SHORT, link, holder, __func__);
}

int GC_register_long_link(void **link, const void *target)
{
    return register_link(LINK_LONG, link, target, __func__);
}

int GC_move_disappearing_link(void **link, void **new_link)
{
    return move_link(LINK_SHORT, link, new_link, __func__);
}

int GC_move_long_link(void **link, void **new_link)
{
    return move_link(LINK_LONG, link, new_link, __func__);
}

int GC_unregister_disappearing_link(void **link)
{
    return unregister_link(LINK_SHORT, link);
}

int GC_unregister_long_link(void **link)
{
    return unregister_link(LINK_LONG, link);
}
