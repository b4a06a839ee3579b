// Replaces the global new and delete, so that the collector sees pointers in what they allocate.
#include "gc/gc_cpp.h"

#define GC_GLOBAL_OPERATOR
#include "gc/parts/global_new.h"
