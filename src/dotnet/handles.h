/* The runtime's handles: words outside the heap that refer to an object, strongly or weakly. */
#ifndef SRC_DOTNET_HANDLES_H
#define SRC_DOTNET_HANDLES_H

#include "src/dotnet/interface.h"

INTERNAL const struct handle_manager handle_manager;

/* Hold the heap lock. */
void handles_start(void);

/* The steps of a pause, in order. A minor one looks only where handles have changed. */

void handles_mark_strong(bool minor);

/* Marks what depends on a marked object. Returns whether there was any such. */
bool handles_mark_dependents(bool minor);

/* Before finalization revives anything. */
void handles_clear_short(bool minor);

void handles_clear_long(bool minor);

/* For GC_VERIFY: whether every handle's objects are marked. */
bool handles_check(void);

#endif
