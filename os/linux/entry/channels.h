/* The places in the kernel where a pointer can wait, and how much is waiting in them. All of it is
 * safe in a signal handler, and none of it changes errno. */
#ifndef OS_LINUX_ENTRY_CHANNELS_H
#define OS_LINUX_ENTRY_CHANNELS_H

#include "src/base/basics.h"

enum channel_kind {
    NO_CHANNEL,
    /* First in, first out */
    CHANNEL_PIPE,         /* by inode, which both ends share */
    CHANNEL_LOCAL_SOCKET, /* by the writer's inode */
    CHANNEL_CONNECTION,   /* by the writer's port and the reader's */
    CHANNEL_DATAGRAMS,    /* by the writer's inode; any socket may be the reader */
    /* In any order */
    CHANNEL_POSIX_QUEUE,
    CHANNEL_SYSTEM_V_QUEUE,
    CHANNEL_SIGNALS,
    /* These hold a value until the program is done with them, and may queue a signal with it. */
    CHANNEL_TIMER,
    CHANNEL_QUEUE_NOTICE,
    CHANNEL_AIO_REQUEST,
};

/* A kind in the top byte, and a name below it. */
typedef uint64_t channel_id;
enum { CHANNEL_KIND_SHIFT = 56 };

static inline channel_id channel_named(enum channel_kind kind, uint64_t name)
{
    return (uint64_t)kind << CHANNEL_KIND_SHIFT | (name & (UINT64_MAX >> 8));
}

static inline enum channel_kind channel_kind(channel_id channel)
{
    return (enum channel_kind)(channel >> CHANNEL_KIND_SHIFT);
}

/* Where a write to the descriptor goes, or NO_CHANNEL. */
channel_id channel_written_by(int descriptor);

/* How much a channel holds. */
struct gauge {
    channel_id channel;
    size_t bytes; /* at most; SIZE_MAX when any of its messages may be left */
    bool has_writer;
    bool released; /* the caller's own */
};

/* A hash table of gauges, in zeroed memory that the caller provides. */
struct survey {
    struct gauge *gauges;
    size_t capacity; /* a power of two, and more than the channels */
    size_t descriptors_seen;
    uint64_t pending_signals; /* bit 0 is signal 1 */
};

/* Adds the gauge if it is not there. */
struct gauge *survey_gauge(struct survey *survey, channel_id channel);

/* Reads every gauge, and the pending signals if a channel may have sent one. */
void survey_measure(struct survey *survey);

#endif
