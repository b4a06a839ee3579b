/* When the collector starts threads, and when it gives memory back. */
#ifndef SRC_COLLECT_UPKEEP_H
#define SRC_COLLECT_UPKEEP_H

#include "src/base/basics.h"

/* These need the heap lock. */

void upkeep_start(void);

/* Call it when a sweep has ended. */
void upkeep_review(void);

/* Call it after freeing. */
void upkeep_trim(void);

/* Gives back every free page. */
void upkeep_release_all(void);

/* These must be called without it. */

/* Starts the helpers if there is marking enough for them, or regardless. */
void upkeep_call_helpers(bool regardless);

/* What has to wait for the lock to be dropped: starting helpers and, if allowed, finalizers. */
void upkeep_attend(bool may_finalize);

#endif
