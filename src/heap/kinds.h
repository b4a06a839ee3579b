/* A kind says how an object is scanned, and whether it can die. All objects of a span share one.
 * Kinds are only ever added, under the heap lock. */
#ifndef SRC_HEAP_KINDS_H
#define SRC_HEAP_KINDS_H

#include "gc/gc_disclaim.h"
#include "gc/gc_mark.h"
#include "src/base/basics.h"

/* Clients compile in the first four numbers. */
enum {
    KIND_POINTER_FREE,
    KIND_NORMAL,
    KIND_UNCOLLECTABLE,
    KIND_POINTER_FREE_UNCOLLECTABLE,
    FIRST_NEW_KIND,
    KIND_MALLOC = 63, /* the blocks of a preloaded malloc */
    KIND_COUNT,
};

enum layout {
    LAYOUT_NO_POINTERS,
    LAYOUT_CONSERVATIVE, /* any word may be a pointer */
    LAYOUT_MANAGED,      /* the host scans it: see src/base/managed.h */
    LAYOUT_DESCRIBED,    /* a descriptor decides, from the object's own contents */
    LAYOUT_CLIENT_CODE,  /* a mark procedure may read anything, so only a pause may run it */
};

struct kind {
    GC_word descriptor;
    GC_disclaim_proc disclaim;
    enum layout layout;
    bool descriptor_adds_size;
    bool zeroed;
    bool uncollectable;   /* unless its slot says STATE_FREED */
    bool keeps_referents; /* even when dead, for the sake of `disclaim` */
};

INTERNAL struct kind kinds[KIND_COUNT];

/* Returns the new kind's number, or KIND_COUNT when there is no room. */
unsigned kinds_add(struct kind kind);

INTERNAL unsigned next_kind;

static inline bool kind_exists(unsigned kind)
{
    return kind < next_kind || kind == KIND_MALLOC;
}

/* Whether some kind has LAYOUT_CLIENT_CODE. */
bool kinds_run_client_code(void);

/* Whether sweeping may call into the program. */
bool kinds_have_disclaim_procedures(void);

/* The safe layout for a descriptor that a client supplies. */
enum layout layout_of_descriptor(GC_word descriptor, bool adds_size);

/* Whether each pause must look at the kind's spans, written or not. */
static inline bool kind_is_watched(const struct kind *kind)
{
    return kind->uncollectable || kind->keeps_referents || kind->layout == LAYOUT_CLIENT_CODE;
}

/* Whether stale bytes in a slot that is not handed out could be taken for a descriptor, or be shown
 * to the client. Such slots are zeroed at once, and never wait on a free list. */
static inline bool kind_is_delicate(const struct kind *kind)
{
    return kind->layout >= LAYOUT_DESCRIBED || kind->disclaim != NULL;
}

#endif
