#include "src/preload/scrubbing.h"

#include "src/collect/cycle.h"
#include "src/collect/pause.h"

#define SHORT_WHILE MIB

/* Threads race on it, which only makes the while longer. 0 when there is no end in sight. */
static AO_t bytes_left;

static void resume(void)
{
    kinds[KIND_MALLOC].zeroed = true;
    AO_store(&bytes_left, SHORT_WHILE);
}

void scrubbing_start(void)
{
    static struct pause_observer observer = {.after_finalization = resume};
    /* A stale word would hide a leak from the report. */
    if (settings.malloc_mode == MODE_LEAKS)
        kinds[KIND_MALLOC].zeroed = true;
    else
        pause_add_observer(&observer);
}

void scrubbing_count(size_t bytes)
{
    size_t left = AO_load(&bytes_left);
    if (left == 0)
        return;
    AO_store(&bytes_left, excess_over(left, bytes));
    if (left <= bytes && cycle_summary()->spared)
        kinds[KIND_MALLOC].zeroed = false;
}
