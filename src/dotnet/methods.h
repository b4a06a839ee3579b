/* IGCHeap: all that the runtime asks of its collector, apart from handles. */
#ifndef SRC_DOTNET_METHODS_H
#define SRC_DOTNET_METHODS_H

#include "src/dotnet/interface.h"

INTERNAL const struct heap_interface heap_interface;

#endif
