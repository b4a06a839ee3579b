// The throw behind gc_cpp.h, kept out of line so that programs need not include <new>.
#include "gc/gc_cpp.h"

#include <new>

void GC_throw_bad_alloc()
{
    throw std::bad_alloc();
}
