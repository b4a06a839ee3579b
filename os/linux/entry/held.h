/* Pointers that the program has handed to the kernel. A copy of each is kept among the roots for as
 * long as the kernel may hand it back. All of it is safe in a signal handler, and keeps errno. */
#ifndef OS_LINUX_ENTRY_HELD_H
#define OS_LINUX_ENTRY_HELD_H

#include "os/linux/entry/bracket.h"
#include "os/linux/entry/channels.h"

enum { POINTER_BYTES = 6 }; /* the rest of a word may be a tag, or missing */

struct holding {
    uintptr_t pointer;
    channel_id channel;
    uint8_t signal; /* that carries it, or 0 */
    bool in_order;  /* it entered the channel after all that were recorded before it */
    bool seen_gone;
};

INTERNAL AO_t held_total;

/* Taken before a write. If it is the same afterwards, no other write has overtaken that one. */
static inline size_t held_ticket(void)
{
    return AO_load_acquire(&held_total);
}

/* held_add comes between the other two. */
struct held_access {
    uint64_t signal_mask;
    struct interlude interlude; /* the program may have put a region round the call */
};

void held_open(struct held_access *access);
void held_add(struct holding holding);
void held_close(const struct held_access *access);

/* Holds a value of sigqueue or of a sigevent, if it points into the heap. */
void held_add_value(channel_id channel, int signal, const void *value);

/* The program is done with a timer, notice or request. Its values last while their signals pend. */
void held_release(channel_id channel);

#endif
