/* What the program, its settings and the system allow the pacer. Everything here needs the heap
 * lock. */
#ifndef SRC_COLLECT_LIMITS_H
#define SRC_COLLECT_LIMITS_H

#include "src/collect/pacer.h"

struct pacer_limits limits_for(const struct pacer *pacer);

/* A cycle that would pause for longer is concurrent, and then each of its pauses has the budget. */
uint64_t limits_longest_pause(void);
uint64_t limits_pause_budget(void);

/* Whether writes can be tracked. It asks the system if need be. */
bool limits_can_track(void);

void limits_raise_least_heap(size_t bytes);

#endif
