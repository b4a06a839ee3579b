/* The collector's record of each thread, and the registry that holds them. The heap lock guards the
 * registry. A record's memory is only ever reused for another record, so a signal that arrives late
 * may still read it. */
#ifndef SRC_THREAD_THREAD_H
#define SRC_THREAD_THREAD_H

#include "os/suspend.h"
#include "src/heap/cache.h"
#include "src/thread/state.h"

enum thread_role {
    ROLE_MUTATOR,
    ROLE_STRANGER, /* found in the kernel's list; it has never called the collector */
    ROLE_EXEMPT,   /* it has opted out, and is neither stopped nor scanned */
    ROLE_HELPER,   /* the collector's own, or a main thread that has exited; the same */
};

/* A thread that stops itself first copies its registers and its innermost frames here. Those frames
 * may run on, and could move a pointer out of the part of the stack that is scanned. Snapshots
 * nest, when a callback leaves a blocking region. */
struct snapshots {
    uintptr_t *words;
    size_t count;
    size_t capacity;
    uintptr_t stack_pointer; /* of the latest */
};

struct snapshot_level {
    size_t count;
    uintptr_t stack_pointer;
};

/* The blocking region that a thread is in. Only the thread itself touches it. */
struct region {
    unsigned depth;
    bool implicit; /* the collector put it round a call, so allocating in it is no mistake */
    struct snapshot_level outer;
};

struct thread {
    struct cache cache;
    volatile unsigned state;
    volatile unsigned being_signalled;
    enum thread_role role;
    struct os_thread os;
    struct thread *next, *previous;

    struct snapshots snapshots;
    struct region region;
    struct os_interruption interruption; /* valid in THREAD_INTERRUPTED */
    uintptr_t last_poll;                 /* code where it last stopped, or left a region; or 0 */

    struct range stack;     /* its own; empty when unknown */
    uintptr_t stack_bottom; /* what the client says, which may be a fiber's; or 0 */
    bool initial;           /* it started the collector, so GC_stackbottom speaks for it */
    bool announced;         /* the client has registered it, and not just allocated on it */
    bool leaving;           /* its start function has ended */
    uintptr_t alias;        /* its pthread_t, if it met the pthread_create redirect; or 0 */

    /* The rest belongs to whoever stops the world. */
    struct thread *next_awaited;
    uint64_t locked_out_since; /* from when every stop has found it waiting for libc; or 0 */
    bool stopped;              /* asked to stop, and not yet resumed */
    bool suspended;            /* by GC_suspend_thread, so it stays stopped */
    bool unreachable;          /* the last signal could not be sent */
    bool silent;               /* the collector gave up on it, and it has not answered since */
    bool reported;             /* the watchdog has named it */
};

/* What the calling thread knows about itself. */
struct thread_locals {
    struct cache *cache; /* `no_cache` while it is unregistered or in a blocking region */
    struct thread *thread;
    unsigned lock_depth;
    unsigned void_regions;      /* open, but entered with no memory for a record, so it runs on */
    bool exiting;               /* nothing would tell the collector of its end any more */
    uintptr_t finalizing_frame; /* see finalizers_attend */
    unsigned finalizer_skips;
    unsigned finalizer_patience;
};

INTERNAL OS_THREAD_LOCAL struct thread_locals thread_locals;
#define current OS_OWN(struct thread_locals, thread_locals)

INTERNAL struct thread *all_threads;

#define for_each_thread(thread)                                                                    \
  for (struct thread *thread = all_threads; thread; thread = thread->next)

static inline bool thread_is_scanned(const struct thread *thread)
{
    return thread->role == ROLE_MUTATOR || thread->role == ROLE_STRANGER;
}

/* What the program knows it by. */
static inline uintptr_t thread_name(const struct thread *thread)
{
    return thread->alias != 0 ? thread->alias : thread->os.handle;
}

/* The calling thread's record if it is registered, or NULL. */
static inline struct thread *thread_self(void)
{
    struct thread *self = current.thread;
    return self != NULL && self->role == ROLE_MUTATOR ? self : NULL;
}

/* The calling thread's record, made on the spot if need be. NULL when out of memory. */
struct thread *thread_attach(void);

/* Lets the calling thread run unseen, until it attaches again. */
void thread_exempt(void);

/* Removes the calling thread's record, if it has one. */
void thread_detach(void);

/* The rest need the heap lock. */

struct thread *thread_with_id(uint32_t id);
struct thread *thread_with_handle(uintptr_t handle);
struct thread *thread_add(struct os_thread os, enum thread_role role);
void thread_remove(struct thread *thread);

/* Gives the calling thread a record in that role. */
struct thread *thread_enrol(enum thread_role role);

/* In the child of a fork, only the calling thread is left. */
void threads_after_fork(void);

#endif
