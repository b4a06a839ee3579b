/* <gc_cpp.h> is another name for <gc/gc_cpp.h>. */
#include "gc/gc_cpp.h"
