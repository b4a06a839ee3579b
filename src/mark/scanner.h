/* What an object points to, by its kind. The marker, the verifier and the ordering of finalizers
 * all ask here, each with a scanner of its own. */
#ifndef SRC_MARK_SCANNER_H
#define SRC_MARK_SCANNER_H

#include "src/heap/object.h"

/* Both follow the rule for pointers in the heap. A mark procedure gets the scanner as its "top of
 * the mark stack", and hands it back to GC_mark_and_push. */
struct scanner {
    void (*word)(struct scanner *scanner, uintptr_t word);
    void (*range)(struct scanner *scanner, struct range range);
};

void scan_object(struct scanner *scanner, const struct object *object);

/* The table behind GC_DS_PROC. The lowest indexes are for clients to choose themselves. */
INTERNAL GC_mark_proc mark_procedures[GC_MAX_MARK_PROCS];

/* Returns the index, or GC_MAX_MARK_PROCS when the table is full. Hold the heap lock. */
unsigned mark_procedure_add(GC_mark_proc procedure);

#endif
