/* Inspection answers four questions: what leaked, what fills the heap, why an object is alive, and
 * when the collector paused. Until it is asked for, it has registered nothing and costs nothing. */
#ifndef SRC_INSPECT_INSPECT_H
#define SRC_INSPECT_INSPECT_H

/* For a host's `started`. It starts whatever the settings ask for. */
void inspect_start(void);

/* Call it, without the heap lock, when GC_find_leak has changed. */
void inspect_update(void);

#endif
