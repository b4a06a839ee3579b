#include "src/preload/scrubbing.h"

#include "src/alloc/allocate.h"
#include "src/collect/cycle.h"

enum {
    REFILLS_BETWEEN_SPELLS = 512,
    REUSES_PER_REFILL = 256,
    SPELL = 16 * REUSES_PER_REFILL,
};

static AO_t spell_left; /* in reuses; 0 when scrubbing is off, or has no end in sight */

/* Stale words would hide leaks from a report, and an observer is told of reuse only by this way. */
static bool is_needed_throughout(void)
{
    return settings.malloc_mode == MODE_LEAKS || allocation_observer.allocated != NULL ||
           (GC_gc_no > 0 && !cycle_summary()->spared);
}

static void shorten_spell(size_t reuses)
{
    size_t left = AO_load(&spell_left);
    if (left == 0)
        return;
    AO_store(&spell_left, excess_over(left, reuses));
    if (left <= reuses && !is_needed_throughout())
        kinds[KIND_MALLOC].zeroed = false;
}

void scrubbing_count_refill(size_t bytes)
{
    static OS_THREAD_LOCAL unsigned refills;
    static OS_THREAD_LOCAL GC_word last_cycle;
    if (refills++ % REFILLS_BETWEEN_SPELLS == 0 || last_cycle != GC_gc_no) {
        last_cycle = GC_gc_no;
        AO_store(&spell_left, SPELL);
        kinds[KIND_MALLOC].zeroed = true;
    } else {
        shorten_spell(max_size(bytes / GRANULE, REUSES_PER_REFILL));
    }
}

void scrubbing_count_reuse(void)
{
    shorten_spell(1);
}
