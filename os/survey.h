/* Everywhere that a process can keep a pointer, for a collector that has been told nothing. Call
 * these with the world stopped. Those that return text return NULL, or why they missed some. */
#ifndef OS_SURVEY_H
#define OS_SURVEY_H

#include "os/thread.h"

struct os_survey {
    struct range skipped; /* whole pages */
    struct range buffer;  /* whole pages, for what is not safe to read where it lies */
    /* `view` holds what lies at `address`, and is valid only during the call. */
    void (*visit)(uintptr_t address, struct range view);
    bool may_be_unmapped; /* meanwhile, so that nothing is safe to read where it lies */
};

/* Visits, in address order, at least the private memory that the process has written to. */
const char *os_survey_memory(const struct os_survey *survey);

/* Visits the words that the kernel keeps with the process's descriptors. */
const char *os_survey_descriptors(void (*visit)(uintptr_t word));

/* The part of a thread's own stack that lies below its frames. It is empty unless the thread is on
 * that stack, with no sign of a coroutine or a signal stack inside it. */
struct range os_stack_below(const struct os_thread *thread, uintptr_t stack_pointer);

/* The stack of a thread that os_thread_spawn started, without the thread library's own data. */
struct range os_stack_of_spawned(const struct os_thread *thread);

#endif
