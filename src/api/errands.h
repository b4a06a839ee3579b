/* What passes between a thread and its creator outside any stack: the argument until the thread
 * starts, and the result until it is joined. Both are roots meanwhile. */
#ifndef SRC_API_ERRANDS_H
#define SRC_API_ERRANDS_H

#include "src/base/basics.h"

/* Stands for whichever type of start function the thread library has. */
typedef void errand_function(void);

struct errand {
    errand_function *start;
    void *argument;
};

/* Returns a ticket to hand to the new thread, or NULL when out of memory. */
void *errand_post(struct errand errand);

/* For a thread that could not be started. */
void errand_withdraw(void *ticket);

/* The new thread calls this first. It is registered from then on. */
struct errand errand_accept(void *ticket);

/* It calls this when its start function has ended, in whatever way. */
void errand_finish(void);

/* `thread` is the thread library's name for the calling thread. */
void errand_keep_result(uintptr_t thread, void *result);

/* A name is reused as soon as its thread is joined or detached, so a newer thread's result may be
 * under it. Read errand_newest before either, and only an older one is dropped. */
uintptr_t errand_newest(void);
void errand_drop_result(uintptr_t thread, uintptr_t newest);

#endif
