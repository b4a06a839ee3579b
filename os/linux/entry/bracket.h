/* A blocking region round a call of libc. A thread in a region is never signalled and never waited
 * for, so the call cannot tell that the world has stopped.
 *
 * The call runs on during a trace, so only one that hides no pointer may be bracketed: it must not
 * move a pointer from one place in memory to another, nor unmap memory that may be a root. The
 * arguments are in the thread's snapshot. What the kernel writes is either no pointer, or one that
 * held.h or an epoll descriptor still shows. */
#ifndef OS_LINUX_ENTRY_BRACKET_H
#define OS_LINUX_ENTRY_BRACKET_H

#include "os/alone.h"
#include "os/linux/entry/next.h"
#include "src/base/settings.h"
#include "src/thread/safepoint.h"

/* Whether no other thread exists that could stop this one. */
static inline bool is_alone(void)
{
    return OS_THREAD_IS_ALONE;
}

/* Whether a wait that signals do not disturb can do without a region. */
static inline bool signal_will_do(void)
{
    return settings.suspension == SUSPEND_PREEMPTIVE || is_alone();
}

/* Returns the thread if it has entered a region, or NULL. Neither changes errno. */
struct thread *bracket_open(uintptr_t frame_top);
void bracket_close(struct thread *const *opened);

/* The rest of the enclosing block is a region. It also ends when the thread is cancelled. */
#define BLOCKING_FROM_HERE                                                                         \
  struct thread *const bracketed __attribute__((cleanup(bracket_close), unused)) =                 \
      bracket_open((uintptr_t)__builtin_dwarf_cfa())

long call_blocking(SIX_WORDS, struct next *next);

/* A time outside every region, for code that may do anything. It need never end. */
struct interlude {
    struct thread *thread; /* NULL if it was in none */
    struct paused_region paused;
    /* A small snapshot moves here, to be forgotten with the frame if the program jumps away. */
    uintptr_t snapshot[64];
    struct snapshot_level moved;
    unsigned char outer_tenancy;
};

void interlude_begin(struct interlude *interlude);
void interlude_end(const struct interlude *interlude);

/* A child of vfork, or of clone without thread-local data of its own, sees its parent's. It is a
 * lodger there, and must leave the parent's record alone. */
enum lodging { LODGER_UNTIL_PARENT_RUNS = 1, LODGER_FOR_GOOD = 2 };

/* The parent says so first. */
void expect_lodger(enum lodging lodging);
bool is_lodger(void);

#endif
