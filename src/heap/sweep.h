/* Sweeping frees the slots that a trace did not mark. It reads and writes only states, never a dead
 * object, and runs in short steps after the pause. Nothing is allocated from an unswept span, and
 * the sweep ends before the next trace begins. Everything here needs the heap lock. */
#ifndef SRC_HEAP_SWEEP_H
#define SRC_HEAP_SWEEP_H

#include "src/heap/object.h"

enum mercy {
    SPARE_NOTHING,
    SPARE_MALLOC,     /* unmarked blocks of KIND_MALLOC stay, as young objects */
    SPARE_EVERYTHING, /* the trace was abandoned: its marks mean nothing, and all becomes young */
};

/* After a minor cycle only the young spans can have changed. */
void sweep_begin(bool young_only);

/* It applies to the spans that are yet to be swept. */
void sweep_show_mercy(enum mercy mercy);

/* How many bytes of one kind the sweep that has just begun would free. */
size_t sweep_forecast(unsigned kind);

/* The states of the objects in a span that no pending sweep is going to free. */
uint8_t sweep_lasting_states(size_t span);

bool sweep_is_pending(void);
void sweep_some(size_t spans);
void sweep_finish(void);

/* Sweeps one span ahead of its turn, if it needs it. That may destroy the span. */
bool sweep_span_early(size_t span);

/* What was in use when the trace ended, less what has been swept since. */
size_t sweep_survivors(bool scanned);

/* The scanned part of that which lies in spans that had been allocated in since the sweep before.
 */
size_t sweep_survivors_among_new(void);

/* From now on, overwrite every dead object. */
void sweep_start_poisoning(void);

#endif
