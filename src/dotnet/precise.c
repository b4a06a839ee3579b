/* An object is marked when it is found, which touches only its state. It is read after a wait in a
 * queue of prefetched objects, and then the rest of its granules are marked. */
#include "src/dotnet/precise.h"

#include "os/sync.h"
#include "src/dotnet/anchors.h"
#include "src/dotnet/cards.h"
#include "src/dotnet/runtime.h"
#include "src/mark/team.h"

#include <string.h>

/* The task for a whole object is just its address. */
#define TASK_CARDS TASK_WRITTEN /* scan the marked objects on `count` cards of one span */
#define TASK_SLICE TASK_CLEAN   /* find the dirty cards in one slice of the heap */

enum {
    QUEUE_LENGTH = 16,
    SLICE_BYTES = 1 << 20,
    MOST_PUSHED = CARD_BYTES / WORD_BYTES + 2, /* by one step */
    EFFORT_PER_OBJECT = 16,
    EFFORT_PER_CARD = 256,
};

/* Storing a state could change anything, as far as the compiler knows. A local copy cannot. */
struct tracer {
    uintptr_t base;
    size_t extent;
    const struct block *blocks;
    uint8_t *states;
    uint8_t black;
    uint64_t *top;
    struct range part; /* of the objects to scan */
};

static ALWAYS_INLINE void make_room(struct marker *marker)
{
    if (UNLIKELY(marker->depth + MOST_PUSHED > COUNT_OF(marker->stack)))
        marker_give(marker, marker->depth / 2);
}

static ALWAYS_INLINE struct tracer tracer_for(struct marker *marker)
{
    make_room(marker);
    return (struct tracer){heap.base,   heap_extent(), heap.blocks,
                           heap.states, heap.black,    marker->stack + marker->depth,
                           WHOLE_OBJECT};
}

static ALWAYS_INLINE void put_back(const struct tracer *tracer, struct marker *marker)
{
    marker->depth = (size_t)(tracer->top - marker->stack);
}

static ALWAYS_INLINE void mark(uintptr_t object, void *context)
{
    struct tracer *tracer = context;
    if (object - tracer->base >= tracer->extent)
        return;
    uint8_t *state = slot_in(tracer->blocks, tracer->states, object - tracer->base).state;
    if (AO_char_load(state) & tracer->black)
        return;
    AO_char_store(state, tracer->black | anchor_for(object));
    *tracer->top++ = object;
}

void precise_mark(uintptr_t object)
{
    struct tracer tracer = tracer_for(team_lead());
    mark(object, &tracer);
    put_back(&tracer, team_lead());
}

/* Neighbours may share a granule, but never an anchor. Of two markers that race for an object, each
 * goes on to scan it, so the last store to its anchor has all the flags. */
static ALWAYS_INLINE void mark_granules(const struct tracer *tracer, uintptr_t object, size_t bytes,
                                        bool has_references)
{
    const size_t offset = object - tracer->base;
    const struct block *block = &tracer->blocks[offset >> BLOCK_SHIFT];
    const uint8_t own =
        tracer->black | anchor_for(object) | (has_references ? STATE_HAS_REFERENCES : 0);
    if (UNLIKELY(!block_is_mixed(block))) {
        AO_char_store(slot_at(object).state, own);
        return;
    }
    uint8_t *anchor =
        tracer->states + (size_t)block->states * STATES_UNIT + offset % BLOCK_BYTES / GRANULE;
    size_t before = offset % GRANULE == 0;
    size_t after = (offset % GRANULE + bytes - HEADER_BYTES - 1) / GRANULE;
    /* Where there is no granule before or after, the store goes to the anchor, to spare a branch.
     */
    AO_char_store(anchor - before, before ? tracer->black : own);
    AO_char_store(anchor + after, after != 0 ? tracer->black : own);
    AO_char_store(anchor, own);
    if (after > 3) {
        memset(anchor + 1, tracer->black, after);
    } else if (after > 1) {
        AO_char_store(anchor + 1, tracer->black);
        AO_char_store(anchor + 2, tracer->black);
    }
}

static void push_cards(struct range range, void *marker)
{
    for (range = range_widen(range, CARD_BYTES); !range_is_empty(range);) {
        size_t count = min_size(range_size(range) / CARD_BYTES, TASK_MOST_COUNT);
        range.end -= count * CARD_BYTES;
        marker_push(marker, task_make(TASK_CARDS, range.end, count));
    }
}

/* An object of a collectible type keeps that type's loader, even if it has no references. */
static ALWAYS_INLINE void scan(struct tracer *tracer, struct marker *marker, uintptr_t object)
{
    const uint32_t flags = type_of(object)->flags;
    const size_t bytes = size_of(object);
    mark_granules(tracer, object, bytes, flags & TYPE_HAS_REFERENCES);
    if (UNLIKELY(flags & TYPE_COLLECTIBLE))
        mark(runtime->methods->GetLoaderAllocatorObjectForGC(runtime, object), tracer);
    if (!(flags & TYPE_HAS_REFERENCES))
        return;
    if (LIKELY(bytes <= CARD_BYTES)) {
        each_reference(object, bytes, WHOLE_OBJECT, mark, tracer);
    } else {
        put_back(tracer, marker);
        push_cards(range_at(object, bytes - HEADER_BYTES), marker);
        *tracer = tracer_for(marker);
    }
}

static ALWAYS_INLINE void scan_part(uintptr_t object, void *context)
{
    struct tracer *tracer = context;
    each_reference(object, size_of(object), tracer->part, mark, tracer);
}

static ALWAYS_INLINE void prefetch(uintptr_t object, UNUSED void *context)
{
    __builtin_prefetch((const void *)object);
}

static void scan_first_card(struct marker *marker, uintptr_t start, size_t count)
{
    if (count > 1) {
        marker_push(marker, task_make(TASK_CARDS, start + CARD_BYTES, count - 1));
        each_marked_in(range_at(start + CARD_BYTES, CARD_BYTES), STATE_HAS_REFERENCES, prefetch,
                       NULL);
    }
    struct tracer tracer = tracer_for(marker);
    tracer.part = range_at(start, CARD_BYTES);
    each_marked_in(tracer.part, STATE_HAS_REFERENCES, scan_part, &tracer);
    put_back(&tracer, marker);
}

static NOINLINE void run_other_task(struct marker *marker, uint64_t task)
{
    if (task_type(task) == TASK_CARDS)
        scan_first_card(marker, piece_address(task), task_count(task));
    else
        cards_clean(range_at(piece_address(task), SLICE_BYTES), push_cards, marker);
}

void precise_push_cards(void)
{
    for (size_t offset = 0; offset < heap_extent(); offset += SLICE_BYTES)
        marker_push(team_lead(), task_make(TASK_SLICE, heap.base + offset, 0));
}

void precise_work(struct marker *marker, size_t effort)
{
    struct tracer tracer = tracer_for(marker);
    const uint64_t *const crowded = marker->stack + COUNT_OF(marker->stack) - MOST_PUSHED;
    uintptr_t queue[QUEUE_LENGTH];
    size_t queued = 0, scanned = 0, work = 0;
    for (;;) {
        while (queued - scanned < QUEUE_LENGTH && tracer.top > marker->stack && work < effort) {
            uint64_t task = *--tracer.top;
            if (LIKELY(task_type(task) == TASK_WORDS)) {
                __builtin_prefetch((const void *)task);
                __builtin_prefetch((const void *)(task + 3 * WORD_BYTES));
                queue[queued++ % QUEUE_LENGTH] = task;
                work += EFFORT_PER_OBJECT;
            } else {
                put_back(&tracer, marker);
                run_other_task(marker, task);
                tracer = tracer_for(marker);
                work += EFFORT_PER_CARD;
            }
        }
        if (scanned == queued)
            break;
        if (UNLIKELY(tracer.top > crowded)) {
            put_back(&tracer, marker);
            tracer = tracer_for(marker);
        }
        scan(&tracer, marker, queue[scanned++ % QUEUE_LENGTH]);
    }
    put_back(&tracer, marker);
    marker->work += work;
}

void precise_finish(void)
{
    team_work_until(OS_FOREVER);
}

static void scan_again(uintptr_t object, void *marker)
{
    marker_push(marker, object);
    precise_work(marker, SIZE_MAX);
}

void precise_rescan_everything(struct marker *marker)
{
    each_marked(scan_again, marker);
}
