/* Disappearing links: words that are set to NULL when their target dies. They are cleared with the
 * world stopped, so a program may read one without a lock. Everything here needs the heap lock. */
#ifndef SRC_COLLECT_LINKS_H
#define SRC_COLLECT_LINKS_H

#include "src/base/basics.h"

enum link_length {
    LINK_SHORT, /* cleared when the target is unreachable */
    LINK_LONG,  /* cleared only when no finalizer can reach it either */
    LINK_LENGTHS,
};

/* These two return libgc's codes. */
int links_register(enum link_length length, void **link, const void *target);
int links_move(enum link_length length, void **link, void **new_link);

bool links_unregister(enum link_length length, void **link);

size_t links_count(enum link_length length);
size_t links_bytes(void);

/* The steps of a cycle, in order. */
void links_reopen(void);
bool links_examine(size_t count);
void links_clear_short(void);
void links_finish(void);

/* For GC_VERIFY, after a trace: whether every link and its target are to survive. */
bool links_check(void);

#endif
