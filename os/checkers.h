/* Living with memory checkers: Valgrind and the sanitizers. Without one, all this does nothing. */
#ifndef OS_CHECKERS_H
#define OS_CHECKERS_H

#include "os/thread.h"

/* Call it after os_thread_locals_prepare. It may call malloc. */
void os_checkers_prepare(void);

/* Tells a leak checker that pointers to malloc's blocks may lie in `space`. */
void os_checkers_add_root(struct range space);

/* Whether a checker knows which bytes have been initialised, and objects to the use of others. */
bool os_checker_follows_values(void);

/* Has that checker count `range` as initialised. */
void os_checker_trust(struct range range);

/* Silences it in the calling thread, and ends that. Pairs nest. */
void os_checker_look_away(void);
void os_checker_look_back(void);

/* A checker may keep a stopped thread's variables in frames of its own, off the stack. This visits
 * those that words in `range` point to. */
void os_checker_each_frame(const struct os_thread *thread, struct range range, range_visitor *visit,
                           void *context);

#endif
