/* The tasks that no marker holds: what overflowed from their stacks, and what they have offered to
 * one another. It also counts the markers that hold any, so it knows when a trace is over. */
#ifndef SRC_MARK_POOL_H
#define SRC_MARK_POOL_H

#include "src/base/basics.h"

void pool_start(void);

/* Out of memory, the tasks are dropped and pool_take_overflow says so. */
void pool_put(const uint64_t *tasks, size_t count);

/* Takes up to `most`. A caller that gets any is busy until it calls pool_rest. */
size_t pool_take(uint64_t *tasks, size_t most, bool as_helper);

/* Whether helpers may take tasks. Once it is closed, no helper becomes busy. */
void pool_set_open(bool open);
bool pool_is_open(void);

/* For a marker whose first tasks come from elsewhere. */
void pool_get_busy(void);
void pool_rest(void);

bool pool_has_tasks(void);

/* It has no tasks, and has dropped none. For when no helper is busy. */
bool pool_is_empty(void);

unsigned pool_busy_count(void);

/* No task is left anywhere. All that the markers did is then visible to the caller. */
bool pool_is_finished(void);

/* Whether tasks have been dropped since the last call. */
bool pool_take_overflow(void);

/* For when no marker is busy. */
void pool_clear(void);
void pool_release_memory(void);
void pool_after_fork(void);

#endif
