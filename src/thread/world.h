/* Stopping and resuming the other threads. All but the last function need the heap lock. */
#ifndef SRC_THREAD_WORLD_H
#define SRC_THREAD_WORLD_H

#include "src/thread/thread.h"

/* Returns NULL, or why some thread may still be running. Either way, call world_resume. */
const char *world_stop(void);
void world_resume(void);

/* Stops one thread, which then stays stopped through any number of collections. */
bool world_suspend_one(struct thread *thread);
void world_resume_one(struct thread *thread);

/* The same for the calling thread. It drops the lock, and returns once it has been resumed. */
void world_suspend_self(struct thread *self);

/* Whether a world_stop has succeeded, and world_resume is yet to come. */
bool world_is_stopped(void);

/* Notes which process the registry describes. A child of vfork shares it, and must not collect. */
void world_adopt_process(void);

/* Waits a moment if a stop has just ended, and threads were waiting for that. Without it, a loop of
 * explicit collections could stop them each time before they have run at all. */
void world_let_others_run(void);

#endif
