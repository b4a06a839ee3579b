/* GC_VERIFY's second opinion: a plain serial trace from the same roots, with marks of its own. All
 * that it reaches must have been marked, or the program ends with a message. */
#ifndef SRC_MARK_VERIFY_H
#define SRC_MARK_VERIFY_H

#include "src/mark/marker.h"
#include "src/mark/roots.h"

void verify_start(void);

/* `marks_cleared` is false for a minor cycle. */
void verify_begin_cycle(bool marks_cleared, bool concurrent);
void verify_begin_pause(void);

/* A root that the marker gets by other means, and that does not change during a pause. */
void verify_note_root(const struct root *root);

/* Gives both traces the same view of a root that may be changing. */
void verify_share_root(struct marker *marker, const struct root *root);

/* For roots that are single words. */
struct scanner *verify_scanner(void);

/* With the world stopped, after what the threads hold has been kept. */
void verify_marks(void);

#endif
