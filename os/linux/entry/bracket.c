#include "os/linux/entry/bracket.h"

#include "src/collect/startup.h"

/* Any of `enum lodging`, and one more flag. */
static OS_THREAD_LOCAL volatile unsigned char tenancy;
enum { IN_INTERLUDE = 4 };

void expect_lodger(enum lodging lodging)
{
    if (startup_attach() != NULL)
        tenancy |= (unsigned char)lodging;
}

bool is_lodger(void)
{
    if (LIKELY((tenancy & ~IN_INTERLUDE) == 0))
        return false;
    if (current.thread == NULL || current.thread->os.id != os_thread_self().id)
        return true;
    tenancy &= (unsigned char)~LODGER_UNTIL_PARENT_RUNS;
    return false;
}

/* Some of libc's threads run the program's code without ever allocating. A signal handler may have
 * interrupted this very thing. */
static NOINLINE struct thread *attach_if_safe(void)
{
    bool is_safe = current.thread == NULL && !current.exiting && current.lock_depth == 0 &&
                   tenancy == 0 && AO_int_load_acquire(&startup_is_done);
    return is_safe ? thread_attach() : NULL;
}

struct thread *bracket_open(uintptr_t frame_top)
{
    if (is_alone() || is_lodger())
        return NULL;
    struct thread *self = thread_self();
    if (LIKELY(self != NULL) || (self = attach_if_safe()) != NULL)
        region_enter(self, frame_top, REGION_OF_CALL);
    return self;
}

void bracket_close(struct thread *const *opened)
{
    /* A handler that has thrown or exited has left the region already. */
    struct thread *self = *opened != NULL ? thread_self() : NULL;
    if (self != NULL && self->region.depth > 0)
        region_leave(self);
}

long call_blocking(SIX_WORDS, struct next *next)
{
    word_function *original = (word_function *)next_function(next);
    BLOCKING_FROM_HERE;
    return original(THE_WORDS);
}

static void move_snapshot_out(struct interlude *interlude)
{
    struct thread *self = interlude->thread;
    const struct snapshot_level outer = interlude->paused.region.outer;
    size_t words = self->snapshots.count - outer.count;
    if (!interlude->paused.was_blocked || words > COUNT_OF(interlude->snapshot))
        return;
    __builtin_memcpy(interlude->snapshot, self->snapshots.words + outer.count, words * WORD_BYTES);
    interlude->moved = (struct snapshot_level){words, self->snapshots.stack_pointer};
    AO_compiler_barrier();
    snapshot_drop(self, outer);
}

static void move_snapshot_back(const struct interlude *interlude)
{
    struct snapshots *snapshots = &interlude->thread->snapshots;
    const size_t first = interlude->paused.region.outer.count, words = interlude->moved.count;
    if (words == 0)
        return;
    snapshots->count = first + words;
    snapshots->stack_pointer = interlude->moved.stack_pointer;
    snapshots_fill(snapshots, first, interlude->snapshot, words);
}

void interlude_begin(struct interlude *interlude)
{
    /* The thread may have been just about to vfork, which is_lodger would forget. */
    interlude->outer_tenancy = tenancy;
    struct thread *self = is_lodger() ? NULL : thread_self();
    tenancy |= IN_INTERLUDE;
    interlude->thread = self != NULL && self->region.depth > 0 ? self : NULL;
    interlude->moved.count = 0;
    if (interlude->thread != NULL) {
        interlude->paused = region_step_out(self);
        move_snapshot_out(interlude);
    }
}

void interlude_end(const struct interlude *interlude)
{
    tenancy = (tenancy & LODGER_FOR_GOOD) | interlude->outer_tenancy;
    /* A scheduler may have switched contexts in the handler, and gone on in another thread. */
    if (interlude->thread != NULL && interlude->thread == current.thread) {
        move_snapshot_back(interlude);
        region_step_in(interlude->thread, interlude->paused);
    }
}
