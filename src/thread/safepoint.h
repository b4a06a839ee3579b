/* A thread's own side of a stop: polls, blocking regions and the signal. Nothing here changes
 * errno. */
#ifndef SRC_THREAD_SAFEPOINT_H
#define SRC_THREAD_SAFEPOINT_H

#include "gc/gc_coop.h"
#include "src/thread/thread.h"

/* How the two sides wake each other. The states are what counts; these only say when to look. */
struct rendezvous {
    _Alignas(CACHE_LINE) volatile unsigned unanswered; /* the thread that takes it to 0 wakes */
    _Alignas(CACHE_LINE) volatile unsigned resumptions;
    volatile unsigned newcomers; /* threads with no record that are waiting for the heap lock */
};

INTERNAL struct rendezvous rendezvous;
extern const struct os_suspend_callbacks safepoint_callbacks;

/* Makes room for `words` more, and for the collector's own snapshots. Hold the heap lock. */
bool snapshots_reserve(struct snapshots *snapshots, size_t words);

static inline struct snapshot_level snapshot_level(const struct thread *self)
{
    return (struct snapshot_level){self->snapshots.count, self->snapshots.stack_pointer};
}

/* Fills room that has been taken. A signal handler may replace the buffer meanwhile. It is a plain
 * loop, since a sanitizer's memcpy would object to what lies between variables. */
static ALWAYS_INLINE void snapshots_fill(struct snapshots *snapshots, size_t first,
                                         const volatile uintptr_t *from, size_t count)
{
    uintptr_t *buffer;
    do {
        AO_compiler_barrier();
        buffer = snapshots->words;
        for (size_t i = 0; i < count; i++)
            buffer[first + i] = from[i];
        AO_compiler_barrier();
    } while (UNLIKELY(buffer != snapshots->words));
}

/* Copies the registers, and the stack up to `frame_top` if that is not 0. False, with nothing
 * taken, if there is no room. */
bool snapshot_take(struct thread *self, uintptr_t frame_top);

static inline void snapshot_drop(struct thread *self, struct snapshot_level level)
{
    self->snapshots.count = level.count;
    self->snapshots.stack_pointer = level.stack_pointer;
}

/* Stops the calling thread if it has been asked to. `site` is the code address of the poll. */
void safepoint_park(uintptr_t site);

static inline void safepoint_poll(uintptr_t site)
{
    if (UNLIKELY(AO_int_load(&GC_stop_requested) != 0))
        safepoint_park(site);
}

/* Sleeps while `*word` is `expected`, and counts as blocked meanwhile. The sleep is a wait for a
 * lock, so a thread that may not take its turn passes it on. */
void safepoint_sleep(const volatile unsigned *word, unsigned expected);

enum region_origin {
    REGION_OF_CLIENT,
    REGION_OF_CALL, /* put round a call by the collector */
};

/* `frame_top` is the top of a frame that runs on inside the region and may hold pointers, or 0. */
void region_enter(struct thread *self, uintptr_t frame_top, enum region_origin origin);
void region_leave(struct thread *self);

/* For a thread that is about to allocate in a region. In the client's that is a fatal mistake. The
 * collector's own just ends: the call has come back into the program, and may never return. */
void region_end_early(struct thread *self);

/* Leaves all the regions that the thread is in, for a callback, and returns what is needed to step
 * back in. It is safe in a signal handler, and a thread need never step back. */
struct paused_region {
    struct region region;
    struct cache *cache;
    bool was_blocked;
};

struct paused_region region_step_out(struct thread *self);
void region_step_in(struct thread *self, struct paused_region paused);

#endif
