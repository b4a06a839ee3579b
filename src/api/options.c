/* The setters and getters that do little but set and get. Each value is one aligned word, which
 * the collector reads when it needs it, so none of them locks. */
#include "src/api/entry.h"
#include "src/inspect/inspect.h"

#define OPTION(name, type, place)                                                                  \
  void GC_set_##name(type value)                                                                   \
  {                                                                                                \
    (place) = value;                                                                               \
  }                                                                                                \
  type GC_get_##name(void)                                                                         \
  {                                                                                                \
    return (place);                                                                                \
  }

/* These have no meaning in Gleaner. docs/compatibility.md says why. */
static struct {
    GC_word bytes_per_finalizer;
    int rate;
    int prior_attempts;
    int manual_barrier_allowed;
    int restart_signal;
} inert = {10000, 10, 1, 0, 0};

OPTION(abort_func, GC_abort_func, GC_on_abort)
OPTION(allocd_bytes_per_finalizer, GC_word, inert.bytes_per_finalizer)
OPTION(await_finalize_proc, GC_await_finalize_proc, client.on_finalizable)
OPTION(disable_automatic_collection, int, client.automatic_collection_off)
OPTION(dont_expand, int, GC_dont_expand)
OPTION(dont_precollect, int, GC_dont_precollect)
OPTION(finalize_on_demand, int, GC_finalize_on_demand)
OPTION(finalizer_notifier, GC_finalizer_notifier_proc, GC_finalizer_notifier)
OPTION(force_unmap_on_gcollect, int, client.unmap_on_collect)
OPTION(free_space_divisor, GC_word, GC_free_space_divisor)
OPTION(full_freq, int, GC_full_freq)
OPTION(java_finalization, int, GC_java_finalization)
OPTION(manual_vdb_allowed, int, inert.manual_barrier_allowed)
OPTION(max_prior_attempts, int, inert.prior_attempts)
OPTION(max_retries, GC_word, GC_max_retries)
OPTION(min_bytes_allocd, size_t, client.least_allowance)
OPTION(no_dls, int, GC_no_dls)
OPTION(non_gc_bytes, GC_word, GC_non_gc_bytes)
OPTION(on_collection_event, GC_on_collection_event_proc, client.on_event)
OPTION(on_heap_resize, GC_on_heap_resize_proc, GC_on_heap_resize)
OPTION(on_thread_event, GC_on_thread_event_proc, client.on_thread_event)
OPTION(oom_fn, GC_oom_func, GC_oom_fn)
OPTION(pages_executable, int, client.executable_pages)
OPTION(push_other_roots, GC_push_other_roots_proc, GC_push_other_roots)
OPTION(rate, int, inert.rate)
OPTION(start_callback, GC_start_callback_proc, client.on_start)
OPTION(time_limit, unsigned long, GC_time_limit)
OPTION(warn_proc, GC_warn_proc, client.warn)

int GC_get_all_interior_pointers(void)
{
    return GC_all_interior_pointers;
}

void GC_register_has_static_roots_callback(GC_has_static_roots_func filter)
{
    client.has_static_roots = filter;
}

/* Programs leave this signal unblocked, so by default it names one that they must leave anyway. */
int GC_get_thr_restart_signal(void)
{
    return inert.restart_signal != 0 ? inert.restart_signal : GC_get_suspend_signal();
}

void GC_set_thr_restart_signal(int number)
{
    if (!GC_is_init_called())
        inert.restart_signal = number;
}

void GC_set_time_limit_tv(struct GC_timeval_s limit)
{
    GC_time_limit = limit.tv_ms;
    client.time_limit_ns = limit.tv_nsec;
}

struct GC_timeval_s GC_get_time_limit_tv(void)
{
    return (struct GC_timeval_s){GC_time_limit, client.time_limit_ns};
}

/* The collector works in longer strides when it has nobody to ask. */
static int never_stop(void)
{
    return 0;
}

void GC_set_stop_func(GC_stop_func stop)
{
    client.should_stop = stop != never_stop ? stop : NULL;
}

GC_stop_func GC_get_stop_func(void)
{
    return client.should_stop != NULL ? client.should_stop : never_stop;
}

unsigned GC_get_version(void)
{
    return GC_VERSION_MAJOR << 16 | GC_VERSION_MINOR << 8 | GC_VERSION_MICRO;
}

void GC_set_find_leak(int enable)
{
    GC_find_leak = enable;
    inspect_update();
}

int GC_get_find_leak(void)
{
    return GC_find_leak;
}
