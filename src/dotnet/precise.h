/* The mark loop for .NET objects. It follows only the references that an object's type declares,
 * and shares its tasks through the same team as the conservative one. */
#ifndef SRC_DOTNET_PRECISE_H
#define SRC_DOTNET_PRECISE_H

#include "src/mark/marker.h"

/* These are for the lead, with the world stopped. */

/* `object` may be 0, or lie outside the heap. */
void precise_mark(uintptr_t object);

/* Adds the tasks that scan old objects on dirty cards. */
void precise_push_cards(void);

/* Marks all that the marked objects lead to. */
void precise_finish(void);

/* For struct managed_runtime. */
void precise_work(struct marker *marker, size_t effort);
void precise_rescan_everything(struct marker *marker);

#endif
