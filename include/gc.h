/* <gc.h> is another name for <gc/gc.h>. */
#include "gc/gc.h"
