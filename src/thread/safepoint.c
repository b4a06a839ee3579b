#include "src/thread/safepoint.h"

#include "src/base/log.h"
#include "src/base/store.h"
#include "src/thread/heap_lock.h"

#define SIGNALLING_TIME (20 * MICROSECOND)

/* Enough for the few nested snapshots of the collector's own small frames. */
enum { SPARE_WORDS = 128 };

volatile unsigned GC_stop_requested;
struct rendezvous rendezvous;

bool snapshots_reserve(struct snapshots *snapshots, size_t words)
{
    const size_t wanted = snapshots->count + words + 2 * SPARE_WORDS;
    if (wanted <= snapshots->capacity)
        return true;
    const size_t capacity = max_size(wanted, 2 * snapshots->capacity);
    uintptr_t *buffer = store_allocate(capacity * WORD_BYTES);
    if (buffer == NULL)
        return false;
    for (size_t i = 0; i < snapshots->count; i++)
        buffer[i] = snapshots->words[i];
    /* The old one is never freed: this may be a signal handler that has interrupted its use. */
    AO_compiler_barrier();
    snapshots->words = buffer;
    AO_compiler_barrier();
    snapshots->capacity = capacity;
    return true;
}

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
    snapshots_fill(snapshots, first, frames, words);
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
        os_wait(&rendezvous.resumptions, resumptions, OS_FOREVER);
    }
}

/* A signal that is on its way must not interrupt the call that is about to block. Nobody wakes this
 * wait, which is rare and short. */
static void let_signal_arrive(const struct thread *self)
{
    while (AO_int_load_acquire(&self->being_signalled))
        os_wait(&self->being_signalled, true, SIGNALLING_TIME);
    os_suspend_flush();
}

/* A handler of the program's must not run on a thread that has said that it is stopped. */
static NOINLINE void carry_out_duty(struct thread *self, enum thread_event event)
{
    uint64_t signals = os_signals_defer();
    enum thread_duty duty = thread_state_change(&self->state, event).duty;
    if (duty == DUTY_ANSWER || duty == DUTY_ANSWER_AND_WAIT)
        answer();
    if (duty == DUTY_WAIT || duty == DUTY_ANSWER_AND_WAIT)
        wait_while(self, THREAD_PARKED);
    if (duty == DUTY_ANSWER)
        let_signal_arrive(self);
    os_signals_restore(signals);
}

static ALWAYS_INLINE void carry_out(struct thread *self, enum thread_event event)
{
    if (UNLIKELY(!thread_state_change_if_free(&self->state, event)))
        carry_out_duty(self, event);
}

static bool is_blocked(const struct thread *self)
{
    unsigned state = AO_int_load(&self->state);
    return state == THREAD_BLOCKED || state == THREAD_HELD;
}

void safepoint_park(uintptr_t site)
{
    struct thread *self = current.thread;
    if (self == NULL || AO_int_load(&self->state) != THREAD_REQUESTED)
        return;
    struct snapshot_level outer = snapshot_level(self);
    if (!snapshot_take(self, 0))
        return;
    if (site != 0)
        self->last_poll = site;
    carry_out_duty(self, EVENT_POLL);
    snapshot_drop(self, outer);
}

void safepoint_sleep(const volatile unsigned *word, unsigned expected)
{
    struct thread *self = current.thread;
    uint64_t signals = os_signals_defer();
    struct snapshot_level outer = snapshot_level(self);
    bool was_running = !is_blocked(self);
    if (was_running && !snapshot_take(self, 0)) {
        os_signals_restore(signals);
        os_wait(word, expected, OS_FOREVER);
        return;
    }
    if (was_running)
        carry_out(self, EVENT_BLOCK);
    os_wait(word, expected, OS_FOREVER);
    if (AO_int_load(&self->state) == THREAD_HELD)
        os_wake_one(word);
    if (was_running)
        carry_out(self, EVENT_UNBLOCK);
    os_signals_restore(signals);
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

/* A signal handler may have interrupted the lock's holder in the middle of the store. That thread
 * needs no snapshot, since nobody else can start a stop. */
static NOINLINE void make_room(struct thread *self, size_t words)
{
    if (current.lock_depth > 0)
        return;
    heap_lock();
    snapshots_reserve(&self->snapshots, words);
    heap_unlock();
}

/* A signal handler may interrupt the functions below anywhere, and call any of them. While `depth`
 * is not 0 it leaves the rest of the record alone, so `depth` is set first and cleared last. Only
 * the state says whether the thread is really blocked. */

void region_enter(struct thread *self, uintptr_t frame_top, enum region_origin origin)
{
    if (self->region.depth > 0) {
        self->region.depth++;
        return;
    }
    size_t words = excess_over(frame_top, (uintptr_t)__builtin_dwarf_cfa()) / WORD_BYTES;
    if (UNLIKELY(self->snapshots.count + words + SPARE_WORDS > self->snapshots.capacity))
        make_room(self, words);

    self->region.depth = 1;
    AO_compiler_barrier();
    self->region.implicit = origin != REGION_OF_CLIENT;
    self->region.outer = snapshot_level(self);
    bool may_block = snapshot_take(self, frame_top);
    current.cache = &no_cache;
    if (LIKELY(may_block))
        carry_out(self, EVENT_BLOCK);
}

static ALWAYS_INLINE void leave_outermost(struct thread *self)
{
    carry_out(self, EVENT_UNBLOCK);
    snapshot_drop(self, self->region.outer);
    current.cache = &self->cache;
    AO_compiler_barrier();
    self->region.depth = 0;
}

void region_leave(struct thread *self)
{
    unsigned depth = self->region.depth;
    if (LIKELY(depth == 1))
        leave_outermost(self);
    else if (depth > 1)
        self->region.depth = depth - 1;
}

void region_end_early(struct thread *self)
{
    if (!self->region.implicit)
        log_fatal("allocation inside a blocking region: call GC_FINISH_BLOCKING first, or use "
                  "GC_call_with_gc_active");
    if (is_blocked(self))
        leave_outermost(self);
}

struct paused_region region_step_out(struct thread *self)
{
    struct paused_region paused = {self->region, current.cache, is_blocked(self)};
    if (paused.was_blocked)
        carry_out(self, EVENT_UNBLOCK);
    current.cache = &self->cache;
    AO_compiler_barrier();
    self->region.depth = 0;
    return paused;
}

void region_step_in(struct thread *self, struct paused_region paused)
{
    self->region.depth = paused.region.depth;
    AO_compiler_barrier();
    self->region = paused.region;
    current.cache = paused.cache;
    /* A jump out of a bracketed call can have left it blocked already. */
    if (paused.was_blocked != is_blocked(self))
        carry_out(self, paused.was_blocked ? EVENT_BLOCK : EVENT_UNBLOCK);
}
