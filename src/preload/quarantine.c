#include "src/preload/quarantine.h"

#include "src/alloc/free.h"
#include "src/base/table.h"
#include "src/thread/heap_lock.h"

enum { RING_STATES = 256 };

/* It belongs to a thread's record, and passes with the record to a later thread. */
struct ring {
    const struct thread *owner;
    AO_t added;   /* by the owner */
    AO_t drained; /* by whoever holds the heap lock */
    uint8_t *states[RING_STATES];
};

struct ring_entry {
    struct table_entry owner;
    struct ring *ring;
};

static struct table rings = {.entry_size = sizeof(struct ring_entry)};
static OS_THREAD_LOCAL struct ring *own_ring;

void quarantine_start(void)
{
    kinds[KIND_MALLOC].uncollectable = true;
}

/* A marker may be storing a mark. If it overwrites the flag, the block merely stays. */
static void flag(uint8_t *state)
{
    if (AO_char_load(state) == STATE_FREE)
        return;
    if (heap.tracing)
        AO_char_or(state, STATE_FREED);
    else
        *state |= STATE_FREED;
}

static void drain(struct ring *ring)
{
    const size_t added = AO_load_acquire(&ring->added);
    for (size_t next = ring->drained; next != added; next++)
        flag(ring->states[next % RING_STATES]);
    AO_store_release(&ring->drained, added);
}

void quarantine_drain(void)
{
    for (size_t index = 0; index < rings.entries.count; index++)
        drain(((struct ring_entry *)table_at(&rings, index))->ring);
}

/* NULL when out of memory. */
static struct ring *ring_of(const struct thread *owner)
{
    struct ring_entry *entry = table_find(&rings, (uintptr_t)owner);
    if (entry != NULL)
        return entry->ring;
    struct ring *ring = store_allocate(sizeof *ring);
    if (ring == NULL || (entry = table_add(&rings, (uintptr_t)owner)) == NULL) {
        store_free(ring, sizeof *ring);
        return NULL;
    }
    ring->owner = owner;
    return entry->ring = ring;
}

static NOINLINE void free_under_lock(uintptr_t address, uint8_t *state)
{
    const struct thread *self = current.exiting ? NULL : thread_attach();
    heap_lock();
    own_ring = self != NULL ? ring_of(self) : NULL;
    if (own_ring != NULL)
        drain(own_ring);
    flag(state);
    heap_unlock();
    /* While the address is held, the block cannot go and its state cannot move. */
    __asm__ volatile("" : : "r"(address));
}

void quarantine_free(uintptr_t address)
{
    struct slot slot = slot_at(address);
    struct ring *ring = own_ring;
    /* Either an object of the libgc interface, or a mistake to report. */
    if (UNLIKELY(slot.block->kind != KIND_MALLOC || address != heap.base + slot.offset)) {
        free_slowly(address, "free");
    } else if (LIKELY(ring != NULL && ring->owner == current.thread &&
                      ring->added - AO_load_acquire(&ring->drained) < RING_STATES)) {
        ring->states[ring->added % RING_STATES] = slot.state;
        AO_store_release(&ring->added, ring->added + 1);
    } else {
        free_under_lock(address, slot.state);
    }
}
