/* Stopping and resuming the other threads. Everything here needs the heap lock. */
#ifndef SRC_THREAD_WORLD_H
#define SRC_THREAD_WORLD_H

#include "src/thread/thread.h"

/* Returns NULL, or why some thread may still be running. Either way, call world_resume. */
const char *world_stop(void);
void world_resume(void);

/* Stops one thread, which then stays stopped through any number of collections. */
bool world_suspend_one(struct thread *thread);
void world_resume_one(struct thread *thread);

/* Whether the collector has ever tried to stop a thread, after which the means must not change. */
bool world_has_stopped(void);

/* Notes which process the registry describes. A child of vfork shares it, and must not collect. */
void world_adopt_process(void);

#endif
