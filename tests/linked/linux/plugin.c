/* A library for libraries.c to load: roots in each kind of data. */
#include "tests/support/watch.h"

slot plugin_zeroed[BATCH];
slot plugin_initialized[BATCH] = {(void *)"not in .bss"};
_Thread_local slot plugin_per_thread[BATCH];
