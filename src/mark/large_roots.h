/* A large static table would bring the long pause back, so it is treated like the heap: writes to
 * it are tracked, a pause scans only what was written, and the first scan of a concurrent cycle is
 * done between pauses. That scan runs on the program's own threads, inside the collector's calls,
 * since the program may unmap a range just before it unregisters it.
 *
 * Such tables are sized for the worst case, so pages that were never written are not read at all.
 *
 * Both hold only for private, anonymous memory. Any other can change with no write through this
 * mapping, so it is read whole in every pause.
 *
 * Everything here needs the heap lock. */
#ifndef SRC_MARK_LARGE_ROOTS_H
#define SRC_MARK_LARGE_ROOTS_H

#include "src/mark/marker.h"
#include "src/mark/roots.h"

bool root_is_large(const struct root *root);

/* The marks have been cleared, so every range is due a whole scan. */
void large_roots_reset(void);

struct large_scan {
    bool put_off;
    size_t bytes; /* that a whole scan reads */
};

/* In a pause, marks from what has been written. A whole scan that is due is put off if `may_wait`.
 */
struct large_scan large_roots_scan(struct marker *marker, const struct root *root, bool may_wait);

/* Visits the parts of any root that may hold a pointer. */
void root_each_used_part(const struct root *root, root_visitor *visit);

/* In a pause, for a range that has just been scanned whole by other means. */
void large_roots_note_scanned(const struct root *root, size_t used_bytes);

/* After the roots of a pause: forgets the ranges that it did not meet. */
void large_roots_end_pause(void);

/* Between pauses: starts a pass over all ranges, and does one short step of it. */
void large_roots_begin_pass(void);
bool large_roots_step(struct marker *marker);

void large_roots_forget(struct range range);

#endif
