/* Scanning marked objects again, because the program may have changed them.
 *
 * The invariant: a marked object on a protected page has been scanned since the page was protected,
 * or has a task that will scan it. So a page is always protected first and scanned afterwards, and
 * protecting fewer pages costs time but never an object. */
#ifndef SRC_MARK_RESCAN_H
#define SRC_MARK_RESCAN_H

#include "src/mark/marker.h"

enum cleaning {
    CLEAN_NOTHING,     /* only count the written pages */
    CLEAN_AND_LEAVE,   /* protect nothing */
    CLEAN_AND_PROTECT, /* protect every page that it scans */
    CLEAN_OLD, /* nothing young is marked yet; protect only what is unlikely to be written */
};

/* Pushes the tasks that find and scan every written page. No such tasks may be outstanding. */
void rescan_push_cleaning(struct marker *marker, enum cleaning cleaning);

/* Pushes the tasks for the spans of watched kinds. `all` is for the first pause after the marks
 * have been cleared. */
void rescan_push_watched(struct marker *marker, bool all);

/* Scans every marked object, to make up for tasks that were dropped. */
void rescan_everything(struct marker *marker);

struct cleaning_tally {
    size_t written_pages; /* that hold marked objects */
    size_t faults;        /* that the program has taken, or is likely to */
};

/* The figures since the last call. */
struct cleaning_tally rescan_take_tally(void);

/* The tasks themselves. */
void rescan_clean_slice(struct marker *marker, uintptr_t start);
void rescan_written(struct marker *marker, struct range pages);
void rescan_watched(struct marker *marker, size_t span);

#endif
