/* The step that every cycle is made of: stop the world, then trace from the roots and from the
 * marked objects on written pages. If that ends within its budget, the marks are exact, and the
 * pause goes on to deal with links and finalizers and to begin the sweep. It needs the heap lock.
 */
#ifndef SRC_COLLECT_PAUSE_H
#define SRC_COLLECT_PAUSE_H

#include "gc/gc.h"
#include "src/base/settings.h"

struct pause_order {
    enum schedule schedule;
    bool is_first;      /* of its cycle */
    uint64_t budget_ns; /* or OS_FOREVER */
    GC_stop_func should_stop;
    bool spares_malloc; /* until the cycle decides otherwise */
};

enum pause_outcome { PAUSE_FINISHED, PAUSE_OUT_OF_TIME, PAUSE_FAILED };

struct pause_result {
    enum pause_outcome outcome;
    const char *failure;
    uint64_t duration_ns;
    uint64_t trace_ns;
    size_t root_bytes;
    size_t work_on_reachable; /* the team's, before finalizers revived anything */
};

struct pause_result pause_run(const struct pause_order *order);

/* For features that decide the fate of objects themselves. Each callback may be NULL. */
struct pause_observer {
    void (*before_stop)(void);
    void (*after_trace)(void);        /* before finalizers revive anything */
    void (*after_finalization)(void); /* the marks are final, and threads' slots are kept */
    void (*after_cycle)(void);        /* the world runs again, and the sweep has begun */
    struct pause_observer *next;
};

void pause_add_observer(struct pause_observer *observer);

/* A pause that only looks: `look` calls roots_each once, and returns what that does. No cycle is
 * under way. Returns NULL, or why not every root was seen. */
const char *pause_to_look(const char *(*look)(void));

#endif
