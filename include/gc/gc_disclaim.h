/* Finalization for a whole kind of object, with no registration for each one. These callbacks run
 * under the lock and in no order, and must not make their object reachable again. */
#ifndef GC_DISCLAIM_H
#define GC_DISCLAIM_H

#include "gc.h"

GC_BEGIN_DECLS

/* Told of an object that is about to be reclaimed. Nonzero keeps it for one more cycle. */
typedef int (*GC_disclaim_proc)(void *object);

/* Gives a kind its procedure, which GC_free bypasses. If `mark_from_all` is nonzero, what a dead
 * object points to is still there when the procedure runs, and a chain dies one link a cycle. */
GC_API void GC_register_disclaim_proc(int kind, GC_disclaim_proc procedure, int mark_from_all)
    GC_ATTR_NONNULL(2);

/* A finalizer with its data. */
struct GC_finalizer_closure {
    GC_finalization_proc proc;
    void *cd;
};

/* Call this before GC_finalized_malloc. */
GC_API void GC_init_finalized_malloc(void);

/* A zeroed object that is given to `closure` when it dies. The closure is not copied: a pointer to
 * it occupies the word before the result, which is where GC_base points. */
GC_API void *GC_finalized_malloc(size_t size, const struct GC_finalizer_closure *closure)
    GC_ALLOCATES(1) GC_ATTR_NONNULL(2);

GC_END_DECLS

#endif
