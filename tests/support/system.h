/* The few services on which POSIX and Windows differ, for tests that run on both. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

double seconds_now(void);
void sleep_milliseconds(unsigned milliseconds);

struct channel {
    int ends[2];
};

struct channel channel_open(void);
void channel_close(struct channel channel);

/* Has the kernel do the writing: a memcpy, of at most a page, by way of a pipe. */
void channel_copy(struct channel channel, void *to, const void *from, size_t size);

/* Runs `body` in a forked child and checks that it succeeds. Does nothing without a real fork. */
void run_in_child(void (*body)(void *), void *argument);

/* Checks that a forked child succeeds. POSIX only. */
void await_child(int child);

#endif
