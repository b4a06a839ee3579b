/*
 * Decides when a run ends. Every thread asks for itself, because a timekeeping thread could wait
 * seconds for a core, or for the collector's lock.
 */
#include <stdatomic.h>

#include "bench/suspend/suspend.h"

static uint64_t duration_ns;
static GC_word collections_wanted;
static atomic_uint_fast64_t began_ns, ended_ns;

void set_timer(double seconds, unsigned fewest_collections)
{
    duration_ns = (uint64_t)(seconds * 1e9);
    collections_wanted = GC_get_gc_no() + fewest_collections;
}

void start_timer(void)
{
    uint_fast64_t never = 0;
    atomic_compare_exchange_strong(&began_ns, &never, now_ns());
}

bool timer_started(void)
{
    return atomic_load(&began_ns) != 0;
}

bool time_is_up(void)
{
    if (atomic_load(&ended_ns) != 0)
        return true;
    uint64_t now = now_ns();
    if (now < atomic_load(&began_ns) + duration_ns || GC_get_gc_no() < collections_wanted)
        return false;
    uint_fast64_t never = 0;
    atomic_compare_exchange_strong(&ended_ns, &never, now);
    return true;
}

uint64_t timed_ns(void)
{
    return atomic_load(&ended_ns) - atomic_load(&began_ns);
}
