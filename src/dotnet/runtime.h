/* Living with the runtime. Its threads are in cooperative mode, where no collection can start, or
 * in preemptive mode, where one can. */
#ifndef SRC_DOTNET_RUNTIME_H
#define SRC_DOTNET_RUNTIME_H

#include "src/base/log.h"
#include "src/dotnet/interface.h"

INTERNAL struct runtime *runtime;

/* Takes the heap lock. Its holder may be waiting for this thread to stop, so the thread becomes
 * preemptive. Returns whether it was cooperative. */
bool runtime_lock(void);

/* The thread is cooperative again before another can collect, so what it has claimed is safe. */
void runtime_unlock(bool was_cooperative);

/* The same for a thread that has claimed nothing, and may not come back for a long time. */
void runtime_unlock_after_collecting(bool was_cooperative);

/* For a method that has nothing to do here. */
void runtime_ignore(void);

/* Defines a method that has no way to decline. */
#define UNSUPPORTED(method)                                                                        \
  static void unsupported_##method(void)                                                           \
  {                                                                                                \
    log_fatal("the .NET runtime called " #method ", which is not supported");                      \
  }

#endif
