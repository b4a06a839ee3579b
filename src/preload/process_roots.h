/* The roots of a program that has told the collector nothing: all that it has written outside the
 * heap, and what the kernel holds for it. */
#ifndef SRC_PRELOAD_PROCESS_ROOTS_H
#define SRC_PRELOAD_PROCESS_ROOTS_H

/* As `find_roots` in struct host. */
const char *process_roots_find(void);

/* From now on a signal may carry the only pointer to a block. The kernel puts that below the frames
 * of a blocked thread, which may not get to run for several pauses. */
void process_roots_mind_signal_frames(void);

#endif
