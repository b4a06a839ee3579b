/* The books between the heap and the pacer: what each cycle cost and found, the plan for the next,
 * and how far the program has got against that plan. Everything here needs the heap lock. */
#ifndef SRC_COLLECT_PLANNING_H
#define SRC_COLLECT_PLANNING_H

#include "src/collect/pacer.h"

/* The heap's running totals when the last cycle ended. */
struct baseline {
    size_t claimed_bytes;
    size_t freed_bytes;
    size_t swept_bytes;
};

INTERNAL struct baseline planning_baseline;
INTERNAL struct plan planning_plan;

void planning_start(void);

/* Call it when a limit or a knob has changed. */
void planning_revise(void);

/* No collection is due until the heap holds this much. */
void planning_raise_least_heap(size_t bytes);

/* Memory outside the heap that should count towards the next collection. */
void planning_count_external(ptrdiff_t bytes);

/* The life of a cycle. One that was dropped on purpose is not reviewed. */
void planning_note_begun(void);
void planning_note_ended(bool is_to_be_reviewed);
bool planning_awaits_review(void);

/* How much lives is known only when the sweep has ended. */
void planning_review(void);

/* Whether a cycle should start before `bytes` more are claimed. */
bool planning_is_due(size_t bytes);

/* Whether half of the way to the next has been covered. */
bool planning_is_nearly_due(void);

/* These two are about a cycle that is under way. */
bool planning_is_behind(size_t bytes);
bool planning_is_overdue(size_t bytes);

#endif
