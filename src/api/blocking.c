/* Polls and blocking regions. */
#include "os/cleanups.h"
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

/* A thread that has opted out stays out, but keeps count of its regions in case it comes back. */
static struct thread *blocking_thread(void)
{
    return LIKELY(current.thread != NULL) || current.exiting ? current.thread : startup_attach();
}

void GC_enter_blocking(void *frame_top)
{
    struct thread *self = blocking_thread();
    if (LIKELY(self != NULL))
        region_enter(self, (uintptr_t)frame_top, REGION_OF_CLIENT);
    else
        current.void_regions++;
}

void GC_leave_blocking(void)
{
    struct thread *self = current.thread;
    if (LIKELY(self != NULL && self->region.depth > 0)) {
        self->last_poll = (uintptr_t)__builtin_return_address(0);
        region_leave(self);
    } else if (current.void_regions > 0) {
        current.void_regions--;
    } else if (!current.exiting) {
        log_fatal("GC_FINISH_BLOCKING without a matching GC_PREPARE_BLOCKING");
    }
}

/* The two functions below also clean up after an exception. A thread that is
 * ending can lose its record at any call. */

static void finish_blocking(struct thread *const *self)
{
    if (*self != NULL && *self == current.thread)
        region_leave(*self);
}

void *GC_do_blocking(GC_fn_type function, void *data)
{
    struct thread *self __attribute__((cleanup(finish_blocking))) = blocking_thread();
    if (self != NULL)
        region_enter(self, 0, REGION_OF_CLIENT);
    return function(data);
}

struct activation {
    struct thread *self;
    struct paused_region paused;
};

static void deactivate(const struct activation *activation)
{
    if (activation->self != current.thread)
        return;
    if (activation->self->region.depth > 0 && !activation->self->region.implicit)
        log_fatal("a callback of GC_call_with_gc_active has ended without GC_FINISH_BLOCKING");
    region_step_in(activation->self, activation->paused);
}

void *GC_call_with_gc_active(GC_fn_type function, void *data)
{
    struct thread *self = startup_attach();
    if (self == NULL)
        return function(data);
    struct activation activation
        __attribute__((cleanup(deactivate), unused)) = {self, region_step_out(self)};
    return function(data);
}
