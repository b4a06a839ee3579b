/* Where a trace starts. Everything here needs the heap lock, and enumeration a stopped world. */
#ifndef SRC_MARK_ROOTS_H
#define SRC_MARK_ROOTS_H

#include "src/base/basics.h"

enum root_source {
    /* Any pointer into an object counts in these, and the memory may change or go at any time. */
    ROOT_STACK, /* registers too */
    ROOT_THREAD_LOCAL,
    ROOT_OTHER, /* from a hook, the host or the collector itself */
    /* The rule for pointers in the heap applies to these. */
    ROOT_PUSHED, /* by a hook */
    ROOT_LIBRARY,
    ROOT_MAPPING,
    /* These last until the collector is told otherwise. */
    ROOT_PROGRAM,
    ROOT_REGISTERED,
};

struct root {
    struct range range;
    enum root_source source;
    uintptr_t origin; /* where its contents belong: its start, unless it is a copy */
};

static inline bool root_is_like_stack(const struct root *root)
{
    return root->source <= ROOT_OTHER;
}

typedef void root_visitor(const struct root *root);

/* Visits every root. The calling thread has taken a snapshot. Returns NULL, or why some roots could
 * not be seen. The program's hook is called exactly once. */
const char *roots_each(root_visitor *visit);

/* The same for one thread's registers, stacks and thread-local data, and with no hook. */
struct thread;
const char *roots_each_of_thread(struct thread *thread, root_visitor *visit);

/* For a pause that has failed: the hook may have a lock to release, which the start callback took.
 */
void roots_call_hook_in_vain(void);

/* False while the stopped threads are in a state that hides roots, but will soon pass. */
bool roots_are_settled(void);

/* For the hooks that roots_each calls. At any other time it does nothing. */
void roots_add(struct range range, enum root_source source);
void roots_add_copy(struct range range, enum root_source source, uintptr_t origin);

/* Further roots that belong to the collector. `add` calls roots_add. */
struct root_provider {
    void (*add)(void);
    struct root_provider *next;
};

void roots_add_provider(struct root_provider *provider);

/* A root could not be recorded, so no later trace is complete. It needs no lock. */
void roots_note_lost(const char *what);

/* The program's own. Those that return bool fail only for lack of memory. */
bool roots_register(struct range range);
void roots_unregister_within(struct range range);
bool roots_exclude(struct range range);
void roots_clear_exclusions(void);
bool roots_are_registered_at(uintptr_t address);

#endif
