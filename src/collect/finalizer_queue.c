#include "src/collect/finalizer_queue.h"

#include "os/checkers.h"
#include "os/cleanups.h"
#include "src/base/store.h"
#include "src/mark/roots.h"
#include "src/thread/heap_lock.h"

#include <errno.h>

static struct {
    struct vector entries;
    size_t next; /* those before it have been taken */
    AO_t waiting;
    bool announced; /* to the notifier, since the last cycle */
} queue;

static struct ready_finalizer *queue_at(size_t index)
{
    return (struct ready_finalizer *)queue.entries.items + index;
}

static void add_queue_as_root(void)
{
    if (queue.entries.count == 0)
        return;
    roots_add(
        (struct range){(uintptr_t)queue_at(queue.next), (uintptr_t)queue_at(queue.entries.count)},
        ROOT_OTHER);
}

void finalizer_queue_start(void)
{
    static struct root_provider provider = {.add = add_queue_as_root};
    roots_add_provider(&provider);
}

size_t finalizer_queue_length(void)
{
    return queue.entries.count - queue.next;
}

uintptr_t finalizer_queue_object(size_t index)
{
    return (uintptr_t)queue_at(queue.next + index)->object;
}

bool finalizer_queue_add(struct ready_finalizer ready)
{
    struct ready_finalizer *place = vector_append(&queue.entries, sizeof ready);
    if (place == NULL)
        return false;
    *place = ready;
    AO_store(&queue.waiting, finalizer_queue_length());
    return true;
}

void finalizer_queue_note_cycle(void)
{
    queue.announced = false;
}

bool finalizers_are_ready(void)
{
    return AO_load(&queue.waiting) != 0;
}

static bool take_ready(struct ready_finalizer *ready)
{
    heap_lock();
    bool any = queue.next < queue.entries.count;
    if (any)
        *ready = *queue_at(queue.next++);
    AO_store(&queue.waiting, finalizer_queue_length());
    if (queue.next == queue.entries.count)
        queue.next = queue.entries.count = 0;
    heap_unlock();
    return any;
}

int finalizers_run(void)
{
    int count = 0;
    const uintptr_t seal = current.finalizing_frame;
    for (struct ready_finalizer ready; finalizers_are_ready() && take_ready(&ready); count++) {
        current.finalizing_frame = seal; /* an inner run may have broken it */
        current.finalizer_skips = 0;
        ready.finalizer.procedure(ready.object, ready.finalizer.data);
    }
    return count;
}

static bool claim_announcement(void)
{
    heap_lock();
    bool first = !queue.announced;
    queue.announced = true;
    heap_unlock();
    return first;
}

/* A finalizer that allocates must not start on the next one, and so recurse without bound. A flag
 * would stay set for good if a finalizer left by longjmp. So the frame that runs them holds a seal,
 * which says that it has gone by lying below the stack pointer, or by being overwritten. */
struct seal {
    volatile uintptr_t words[8];
};

static uintptr_t seal_word(const struct seal *seal)
{
    return ~(uintptr_t)seal;
}

static bool is_whole(const struct seal *seal)
{
    size_t index = 0;
    os_checker_look_away();
    while (index < COUNT_OF(seal->words) && seal->words[index] == seal_word(seal))
        index++;
    os_checker_look_back();
    return index == COUNT_OF(seal->words);
}

/* A seal may outlast its frame, and on a coroutine's stack it cannot be read safely. So after many
 * chances it counts as gone anyway: twice as many each time, in case the finalizers are just long.
 */
static bool is_inside_finalizer(uintptr_t frame)
{
    enum { FIRST_SKIPS = 1024, MOST_SKIPS = 1 << 24 };
    const uintptr_t seal = current.finalizing_frame;
    const struct thread *self = thread_self();
    if (frame > seal)
        return false;
    if (++current.finalizer_skips >= FIRST_SKIPS + current.finalizer_patience) {
        current.finalizer_patience = (unsigned)min_size(2 * current.finalizer_skips, MOST_SKIPS);
        return false;
    }
    return self == NULL || !range_covers(self->stack, (struct range){frame, seal}) ||
           is_whole((const struct seal *)seal);
}

static void break_seal(const struct seal *seal)
{
    (void)seal;
    current.finalizing_frame = 0;
    current.finalizer_patience = 0;
}

static NOINLINE void attend_under_seal(void)
{
    struct seal seal __attribute__((cleanup(break_seal)));
    for (size_t index = 0; index < COUNT_OF(seal.words); index++)
        seal.words[index] = seal_word(&seal);
    current.finalizing_frame = (uintptr_t)&seal;
    current.finalizer_skips = 0;
    if (!GC_finalize_on_demand)
        finalizers_run();
    else if (GC_finalizer_notifier != NULL && !queue.announced && claim_announcement())
        GC_finalizer_notifier();
}

void finalizers_attend(void)
{
    if (!finalizers_are_ready() || is_inside_finalizer((uintptr_t)__builtin_frame_address(0)))
        return;
    int saved_errno = errno;
    attend_under_seal();
    errno = saved_errno;
}
