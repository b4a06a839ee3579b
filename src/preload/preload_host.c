/* libgc-preload: the collector has taken the place of malloc, in a program that may not know. */
#include "src/base/host.h"
#include "src/base/settings.h"
#include "src/preload/process_roots.h"
#include "src/preload/quarantine.h"
#include "src/preload/scrubbing.h"

static void start(void)
{
    if (settings.malloc_mode == MODE_QUARANTINE)
        quarantine_start();
    scrubbing_start();
}

static const char *find_roots(void)
{
    quarantine_drain();
    return process_roots_find();
}

const struct host host = {.replaces_malloc = true, .start = start, .find_roots = find_roots};
