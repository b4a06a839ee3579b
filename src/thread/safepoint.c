#include "src/thread/safepoint.h"

#include "src/base/store.h"
#include "src/thread/heap_lock.h"

/* Enough for the few nested snapshots of the collector's own small frames. */
enum { SPARE_WORDS = 128 };

volatile unsigned GC_stop_requested;
struct rendezvous rendezvous;

bool snapshots_reserve(struct snapshots *snapshots, size_t words)
{
    struct vector buffer = {snapshots->words, snapshots->count, snapshots->capacity * WORD_BYTES};
    if (!vector_reserve(&buffer, WORD_BYTES, snapshots->count + words + 2 * SPARE_WORDS))
        return false;
    snapshots->words = buffer.items;
    snapshots->capacity = buffer.capacity_bytes / WORD_BYTES;
    return true;
}

/* A plain loop, since a sanitizer's memcpy would object to what lies between variables. */
static NOINLINE bool copy_frames(struct snapshots *snapshots, uintptr_t top)
{
    const volatile uintptr_t *frames = __builtin_frame_address(0);
    size_t words = (top - (uintptr_t)frames) / WORD_BYTES;
    size_t first = snapshots->count;
    if (UNLIKELY(words > snapshots->capacity - first))
        return false;
    /* The room is taken first, in case a signal handler takes a snapshot in the middle. */
    snapshots->count = first + words;
    snapshots->stack_pointer = (uintptr_t)frames;
    AO_compiler_barrier();
    for (size_t i = 0; i < words; i++)
        snapshots->words[first + i] = frames[i];
    return true;
}

NOINLINE bool snapshot_take(struct thread *self, uintptr_t frame_top)
{
    /* Every register that a call preserves is now in this frame, and unmangled, unlike setjmp's. */
    __builtin_unwind_init();
    bool taken =
        copy_frames(&self->snapshots, max_size(frame_top, (uintptr_t)__builtin_dwarf_cfa()));
    AO_compiler_barrier(); /* no tail call, which would restore them first */
    return taken;
}

static void answer(void)
{
    if (AO_int_fetch_and_sub1_full(&rendezvous.unanswered) == 1)
        os_wake_one(&rendezvous.unanswered);
}

static void wait_while(const struct thread *self, enum thread_state state)
{
    for (;;) {
        unsigned resumptions = AO_int_load_acquire(&rendezvous.resumptions);
        if (AO_int_load_acquire(&self->state) != state)
            return;
        os_wait_undisturbed(&rendezvous.resumptions, resumptions);
    }
}

static void carry_out(struct thread *self, enum thread_event event)
{
    struct thread_transition transition;
    while ((transition = thread_state_change(&self->state, event)).duty == DUTY_WAIT_AND_RETRY)
        wait_while(self, transition.next);
    if (UNLIKELY(transition.duty == DUTY_ANSWER_AND_WAIT)) {
        answer();
        wait_while(self, transition.next);
        /* The signal may be on its way, and must not interrupt the call that is about to block. */
        os_suspend_flush();
    }
}

void safepoint_park(uintptr_t site)
{
    struct thread *self = thread_self();
    if (self == NULL || AO_int_load(&self->state) != THREAD_REQUESTED)
        return;
    struct snapshot_level outer = snapshot_level(self);
    if (!snapshot_take(self, 0))
        return;
    if (site != 0)
        self->last_poll = site;
    carry_out(self, EVENT_POLL);
    snapshot_drop(self, outer);
}

static struct thread *thread_of_token(void *token)
{
    return token != NULL ? token : current.thread;
}

static bool on_interruption(void *token, const struct os_interruption *interruption)
{
    struct thread *thread = thread_of_token(token);
    if (thread == NULL || thread->os.id != interruption->thread.id ||
        AO_int_load_acquire(&thread->state) != THREAD_REQUESTED)
        return false;
    thread->interruption = *interruption;
    if (thread_state_change(&thread->state, EVENT_INTERRUPT).duty != DUTY_ANSWER_AND_WAIT)
        return false;
    answer();
    return true;
}

static void hold(void *token)
{
    wait_while(thread_of_token(token), THREAD_INTERRUPTED);
}

const struct os_suspend_callbacks safepoint_callbacks = {on_interruption, hold};

static NOINLINE void make_room(struct thread *self, size_t words)
{
    heap_lock();
    snapshots_reserve(&self->snapshots, words);
    heap_unlock();
}

void region_enter(struct thread *self, uintptr_t frame_top, enum region_origin origin)
{
    if (self->region.depth > 0) {
        self->region.depth++;
        return;
    }
    size_t words = excess_over(frame_top, (uintptr_t)__builtin_dwarf_cfa()) / WORD_BYTES;
    if (UNLIKELY(self->snapshots.count + words + SPARE_WORDS > self->snapshots.capacity) &&
        origin != REGION_OF_LOCK)
        make_room(self, words);

    self->region.depth = 1;
    AO_compiler_barrier();
    self->region.implicit = origin != REGION_OF_CLIENT;
    self->region.outer = snapshot_level(self);
    self->region.entered = snapshot_take(self, frame_top);
    current.cache = &no_cache;
    if (LIKELY(self->region.entered))
        carry_out(self, EVENT_BLOCK);
}

void region_leave(struct thread *self)
{
    if (self->region.depth == 1) {
        if (LIKELY(self->region.entered))
            carry_out(self, EVENT_UNBLOCK);
        snapshot_drop(self, self->region.outer);
        current.cache = &self->cache;
        AO_compiler_barrier();
    }
    self->region.depth--;
}

struct paused_region region_step_out(struct thread *self)
{
    /* A handler may have interrupted the two functions above, so only the state is to be trusted.
     */
    unsigned state = AO_int_load(&self->state);
    struct paused_region paused = {self->region, current.cache,
                                   state == THREAD_BLOCKED || state == THREAD_HELD};
    if (paused.was_blocked)
        carry_out(self, EVENT_UNBLOCK);
    self->region = (struct region){0};
    if (self->role == ROLE_MUTATOR)
        current.cache = &self->cache;
    return paused;
}

void region_step_in(struct thread *self, struct paused_region paused)
{
    self->region = paused.region;
    current.cache = paused.cache;
    if (paused.was_blocked)
        carry_out(self, EVENT_BLOCK);
}
