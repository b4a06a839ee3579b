/* Under the wide rules, a pointer to the word before an object keeps it: code that indexes from 1
 * holds nothing else. But that word is also where the previous object's end pointer points, so
 * applying the rule freely would let leaked objects keep each other, in address order. Such hits
 * are noted during the trace, and applied after it for a limited number of rounds. */
#ifndef SRC_MARK_NEIGHBOURS_H
#define SRC_MARK_NEIGHBOURS_H

#include "src/base/basics.h"

struct marker;

void neighbours_start(void);

/* Forgets the last trace's. */
void neighbours_reset(void);

/* `address` may be in the last word before an object. Any marker may call this. */
void neighbours_note(uintptr_t address);

/* Marks what has been noted. True if it marked anything, so that the trace must go on. */
bool neighbours_apply(struct marker *marker);

/* Whether a hit was lost for lack of memory. */
bool neighbours_overflowed(void);

#endif
