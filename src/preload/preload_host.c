/* libgc-preload: the collector has taken the place of malloc, in a program that may not know. */
#include "src/base/host.h"
#include "src/base/settings.h"
#include "src/inspect/inspect.h"
#include "src/preload/process_roots.h"
#include "src/preload/quarantine.h"

static void start(void)
{
    if (settings.find_leak && settings.malloc_mode == MODE_COLLECT)
        settings.malloc_mode = MODE_LEAKS;
    if (settings.malloc_mode == MODE_QUARANTINE)
        quarantine_start();
}

static const char *find_roots(void)
{
    quarantine_drain();
    return process_roots_find();
}

const struct host host = {
    .replaces_malloc = true, .start = start, .started = inspect_start, .find_roots = find_roots};
