/* libgc itself: the program has linked with the collector, and knows its rules. */
#include "src/base/host.h"

const struct host host = {.replaces_malloc = false};
