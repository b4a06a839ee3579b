/* libgc itself: the program has linked with the collector, and knows its rules. */
#include "src/base/host.h"
#include "src/inspect/inspect.h"

const struct host host = {.replaces_malloc = false, .started = inspect_start};
