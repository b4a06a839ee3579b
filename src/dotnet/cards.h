/* The runtime's write barrier sets a byte for each card of the heap that a reference is stored in.
 * All that survives a cycle is old, so every cycle leaves all cards clean. */
#ifndef SRC_DOTNET_CARDS_H
#define SRC_DOTNET_CARDS_H

#include "src/base/basics.h"

enum { CARD_SHIFT = 11, CARD_BYTES = 1 << CARD_SHIFT };

/* These two need the heap lock, and return false when out of memory. */
bool cards_start(void);

/* Call it before handing out memory that the heap may have grown for. */
bool cards_cover_heap(void);

/* Cleans the cards of some blocks, and visits the runs that were dirty and may hold old objects. No
 * run leaves its block. */
void cards_clean(struct range blocks, range_visitor *visit, void *context);

void cards_clean_all(void);

#endif
