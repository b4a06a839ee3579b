/* A managed runtime knows its threads, its roots and the layout of its objects, and has a write
 * barrier. So it supplies the steps of a pause that the collector otherwise takes conservatively.
 * Its cycles are full or minor, never concurrent. */
#ifndef SRC_BASE_MANAGED_H
#define SRC_BASE_MANAGED_H

#include "src/base/basics.h"

struct marker;

struct managed_runtime {
    void (*stop)(void);
    void (*resume)(void);
    /* Marks all that lives, with the team. */
    void (*trace)(bool minor);
    /* These stand for marker_work and rescan_everything, so the tasks are the runtime's own. */
    void (*work)(struct marker *marker, size_t effort);
    void (*rescan_everything)(struct marker *marker);
};

#endif
