/* Polls and blocking regions. */
#include "src/api/entry.h"
#include "src/base/settings.h"
#include "src/thread/safepoint.h"

int GC_set_suspend_mode(GC_suspend_mode mode)
{
    if (GC_is_init_called() || (unsigned)mode > GC_SUSPEND_HYBRID)
        return 0;
    settings.suspension = (unsigned)mode;
    return 1;
}

GC_suspend_mode GC_get_suspend_mode(void)
{
    return (GC_suspend_mode)settings.suspension;
}

void GC_safepoint(void)
{
    safepoint_park((uintptr_t)__builtin_return_address(0));
}

/* A thread that has opted out stays out, and is in no region to begin with. */
static struct thread *blocking_thread(void)
{
    return current.thread != NULL || current.exiting ? thread_self() : startup_attach();
}

void GC_enter_blocking(void *frame_top)
{
    struct thread *self = blocking_thread();
    if (LIKELY(self != NULL))
        region_enter(self, (uintptr_t)frame_top, REGION_OF_CLIENT);
}

void GC_leave_blocking(void)
{
    struct thread *self = thread_self();
    if (LIKELY(self != NULL && self->region.depth > 0))
        region_leave(self);
    else if (self != NULL || (current.thread == NULL && !current.exiting))
        log_fatal("GC_FINISH_BLOCKING without a matching GC_PREPARE_BLOCKING");
}

void *GC_do_blocking(GC_fn_type function, void *data)
{
    struct thread *self = blocking_thread();
    if (self == NULL)
        return function(data);
    region_enter(self, 0, REGION_OF_CLIENT);
    void *result = function(data);
    region_leave(self);
    return result;
}

void *GC_call_with_gc_active(GC_fn_type function, void *data)
{
    struct thread *self = startup_attach();
    if (self == NULL)
        return function(data);
    struct paused_region paused = region_step_out(self);
    void *result = function(data);
    region_step_in(self, paused);
    return result;
}
