/* Registering threads, their stacks, the lock and the stop signal. */
#include "gc/javaxfc.h"
#include "src/api/entry.h"
#include "src/base/settings.h"
#include "src/thread/safepoint.h"
#include "src/thread/world.h"

int GC_register_my_thread(const struct GC_stack_base *bottom)
{
    struct thread *self = startup_attach();
    if (self == NULL)
        return GC_NO_MEMORY;
    if (self->announced)
        return GC_DUPLICATE;
    self->announced = true;
    self->stack_bottom = (uintptr_t)bottom->mem_base;
    return GC_SUCCESS;
}

int GC_unregister_my_thread(void)
{
    if (current.exiting)
        thread_detach();
    else if (startup_attach() != NULL)
        thread_exempt();
    return GC_SUCCESS;
}

int GC_thread_is_registered(void)
{
    return thread_self() != NULL;
}

void GC_allow_register_threads(void)
{
    GC_init();
}

void GC_start_mark_threads(void)
{
    if (startup_attach() != NULL)
        upkeep_call_helpers(true);
}

void GC_set_markers_count(unsigned count)
{
    if (!GC_is_init_called())
        settings.markers = count;
}

int GC_get_parallel(void)
{
    return GC_parallel;
}

int GC_get_stack_base(struct GC_stack_base *bottom)
{
    const struct thread *self = current.thread;
    struct range stack =
        self != NULL && !range_is_empty(self->stack) ? self->stack : os_thread_stack();
    bottom->mem_base = (void *)stack.end;
    return range_is_empty(stack) ? GC_UNIMPLEMENTED : GC_SUCCESS;
}

void *GC_call_with_stack_base(GC_stack_base_func function, void *data)
{
    struct GC_stack_base bottom = {&bottom};
    void *result = function(&bottom, data);
    AO_compiler_barrier(); /* no tail call: this frame is the bottom */
    return result;
}

void *GC_get_my_stackbottom(struct GC_stack_base *bottom)
{
    struct thread *self = startup_attach();
    bottom->mem_base = self == NULL    ? NULL
                       : self->initial ? GC_stackbottom
                                       : (void *)self->stack_bottom;
    if (bottom->mem_base == NULL)
        GC_get_stack_base(bottom);
    return self;
}

/* It takes no lock, because a root hook may call it for every thread. */
void GC_set_stackbottom(void *handle, const struct GC_stack_base *bottom)
{
    struct thread *thread = handle != NULL ? handle : current.thread;
    if (!GC_is_init_called() || (thread != NULL && thread->initial))
        GC_stackbottom = bottom->mem_base;
    else if (thread != NULL || (thread = thread_attach()) != NULL)
        thread->stack_bottom = (uintptr_t)bottom->mem_base;
}

/* The collector finds out for itself which stack a thread is on. */
void GC_register_altstack(void *stack, GC_word stack_size, void *altstack, GC_word altstack_size)
{
    (void)stack;
    (void)stack_size;
    (void)altstack;
    (void)altstack_size;
}

void GC_alloc_lock(void)
{
    heap_lock();
}

void GC_alloc_unlock(void)
{
    if (current.lock_depth == 0)
        log_fatal("%s: this thread does not hold the lock", __func__);
    heap_unlock();
}

void *GC_call_with_alloc_lock(GC_fn_type function, void *data)
{
    heap_lock();
    void *result = function(data);
    heap_unlock();
    return result;
}

void GC_stop_world_external(void)
{
    api_lock_attached();
    while (world_stop() != NULL) {
        /* The thread that did not stop may be waiting for one that needs the lock. */
        world_resume();
        heap_unlock();
        world_let_others_run();
        api_lock_attached();
    }
}

void GC_start_world_external(void)
{
    world_resume();
    GC_alloc_unlock();
}

void GC_suspend_thread(void *handle)
{
    api_lock_attached();
    struct thread *thread = thread_with_handle((uintptr_t)handle);
    if (thread != NULL && thread == thread_self()) {
        world_suspend_self(thread);
        return;
    }
    if (thread != NULL)
        world_suspend_one(thread);
    heap_unlock();
}

void GC_resume_thread(void *handle)
{
    heap_lock();
    struct thread *thread = thread_with_handle((uintptr_t)handle);
    if (thread != NULL)
        world_resume_one(thread);
    heap_unlock();
}

int GC_is_thread_suspended(void *handle)
{
    heap_lock();
    const struct thread *thread = thread_with_handle((uintptr_t)handle);
    bool suspended = thread != NULL && thread->suspended;
    heap_unlock();
    return suspended;
}

void GC_set_suspend_signal(int number)
{
    if (!GC_is_init_called() && !os_suspend_choose_signal(number))
        log_problem("%s: signal %d cannot be used, so the default stays", __func__, number);
}

int GC_get_suspend_signal(void)
{
    return os_suspend_signal();
}
