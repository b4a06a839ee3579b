#include "src/dotnet/contexts.h"

#include "src/base/settings.h"
#include "src/collect/collector.h"
#include "src/dotnet/anchors.h"
#include "src/dotnet/cards.h"
#include "src/dotnet/finalization.h"
#include "src/dotnet/runtime.h"
#include "src/heap/blocks.h"
#include "src/heap/supply.h"
#include "src/thread/thread.h"

enum {
    CONTEXT_BYTES = 8192, /* zeroed at once, and still in the nearest cache when it is used */
    LARGEST_MIXED = 2048,
    LARGEST_SKIPPING = 128, /* a larger object takes a slot rather than pass over a hole */
};

static unsigned mixed_kind, slot_kinds[2]; /* by whether the objects have references */
static AO_t allocated_bytes;
static size_t put_off_until;

void contexts_start(void)
{
    mixed_kind = kinds_add((struct kind){.layout = LAYOUT_MANAGED});
    slot_kinds[true] = kinds_add((struct kind){.layout = LAYOUT_MANAGED, .zeroed = true});
    slot_kinds[false] = kinds_add((struct kind){.layout = LAYOUT_NO_POINTERS});
}

/* An atomic instruction waits for a context's zeroes to reach the cache, so a thread adds to the
 * total only when it takes the lock anyway. */
void contexts_report(struct allocation_context *context)
{
    AO_fetch_and_add(&allocated_bytes, (size_t)context->uncounted_bytes);
    context->uncounted_bytes = 0;
}

static void add_uncounted(struct allocation_context *context, void *total)
{
    *(size_t *)total += (size_t)context->uncounted_bytes;
}

size_t contexts_allocated_bytes(bool exactly)
{
    size_t total = AO_load(&allocated_bytes);
    if (exactly)
        runtime->methods->GcEnumAllocContexts(runtime, add_uncounted, &total);
    return total;
}

void contexts_put_off_collection(size_t bytes)
{
    put_off_until = saturating_add(AO_load(&allocated_bytes), bytes);
}

struct claim {
    bool (*attempt)(struct claim *claim); /* under the heap lock */
    size_t bytes;
    unsigned kind;
    struct range memory;
    struct range stale;
};

/* The heap applies its limit only as it grows, and a program can lower the limit afterwards. */
static bool try_claim(struct claim *claim, size_t limit)
{
    return heap_used_bytes() + claim->bytes <= limit && claim->attempt(claim);
}

/* A heap that stays nearly full would be collected again for every window. */
static bool collect_and_claim(struct claim *claim)
{
    return collector_collect(NULL) && try_claim(claim, footprint.limit - footprint.limit / 32);
}

static bool visit_heap(struct claim *claim)
{
    bool was_cooperative = runtime_lock();
    if (AO_load(&allocated_bytes) >= put_off_until)
        collector_make_way(claim->bytes);
    bool claimed = try_claim(claim, footprint.limit) || collect_and_claim(claim);
    /* The barrier would fault in memory that has no cards. The next sweep takes the claim back. */
    if (claimed && !cards_cover_heap()) {
        if (thread_self() != NULL)
            cache_flush(&thread_self()->cache);
        claimed = false;
    }
    runtime_unlock(was_cooperative);
    return claimed;
}

/* A hole starts at each slot of the set whose neighbour below is not in it. */
static void anchor_holes(size_t span, const struct slot_set *set)
{
    uint8_t *states = span_states(span);
    uint64_t carried = 0;
    for (size_t word = set->first / 64; word * 64 < set->end; word++) {
        const uint64_t slots = set->bits[word];
        for (uint64_t starts = slots & ~(slots << 1 | carried); starts != 0; starts &= starts - 1)
            states[word * 64 + (size_t)__builtin_ctzll(starts)] |= anchor_for(HEADER_BYTES);
        carried = slots >> 63;
    }
}

/* Slots are claimed in address order, so the young ones in the window are just those it has got. */
static bool claim_window(struct claim *claim)
{
    union {
        struct slot_set set;
        char room[sizeof(struct slot_set) + MOST_SLOTS / 8];
    } slots = {.room = {0}};
    size_t span;
    do {
        span = supply_span(mixed_kind, size_class_of(GRANULE));
        if (span == 0)
            return false;
    } while (span_claim(span, divide_up(claim->bytes, GRANULE), &slots.set) == 0);
    anchor_holes(span, &slots.set);
    claim->memory = (struct range){block_address(span) + (size_t)slots.set.first * GRANULE,
                                   block_address(span) + (size_t)slots.set.end * GRANULE};
    return true;
}

static bool stock_bin(struct claim *claim)
{
    struct thread *self = thread_self();
    struct bin *bin = self != NULL
                          ? cache_open_bin(&self->cache, claim->kind, size_class_of(claim->bytes))
                          : NULL;
    return bin != NULL && (!bin_is_used_up(bin) || bin_claim_window(bin));
}

static bool claim_large(struct claim *claim)
{
    claim->memory.start = supply_large(claim->kind, claim->bytes, 0, &claim->stale);
    return claim->memory.start != 0;
}

/* Leaves the slot's address in `memory`, and what the caller must zero in `stale`. */
static bool claim_slot(struct claim *claim)
{
    if (claim->bytes > LARGEST_SMALL) {
        claim->attempt = claim_large;
        return claim->bytes <= min_size(blocks_capacity(), footprint.limit) && visit_heap(claim);
    }
    claim->attempt = stock_bin;
    for (;;) {
        struct bin *bin = cache_bin(current.cache, claim->kind, size_class_of(claim->bytes));
        if (bin_has_run(bin) || bin_next_run(bin)) {
            claim->memory.start = (uintptr_t)bin_bump(bin);
            if (!kinds[claim->kind].zeroed)
                claim->stale = range_at(claim->memory.start, claim->bytes);
            return true;
        }
        if (!visit_heap(claim))
            return false;
    }
}

static uintptr_t allocate_in_slot(struct allocation_context *context, size_t bytes, uint32_t flags)
{
    bool has_references = flags & ALLOCATE_WITH_REFERENCES;
    struct claim claim = {.bytes = bytes, .kind = slot_kinds[has_references]};
    if (!claim_slot(&claim))
        return 0;
    context->large_bytes += bytes;
    if (bytes <= LARGEST_MIXED && context->uncounted_bytes < BLOCK_BYTES)
        context->uncounted_bytes += (int)bytes;
    else
        AO_fetch_and_add(&allocated_bytes, bytes);
    if ((flags & ALLOCATE_UNZEROED) && !has_references)
        claim.stale = range_overlap(claim.stale, range_at(claim.memory.start, SMALLEST_OBJECT));
    if (!range_is_empty(claim.stale))
        memset((void *)claim.stale.start, 0, range_size(claim.stale));

    return claim.memory.start + HEADER_BYTES;
}

/* As much of the window's next hole as a context may take. */
static struct range next_hole(struct range window)
{
    if (range_is_empty(window))
        return window;
    const size_t span = block_of(window.start);
    const uintptr_t base = block_address(span);
    const uint8_t *states = span_states(span);
    size_t end = (window.end - base) / GRANULE;
    size_t first = states_find(states, (window.start - base) / GRANULE, end, STATE_YOUNG, true);
    end = states_find(states, first, min_size(end, first + CONTEXT_BYTES / GRANULE), STATE_YOUNG,
                      false);
    return (struct range){base + first * GRANULE, base + end * GRANULE};
}

/* Objects must follow one another from a hole's anchor, so the rest of a hole extends the context.
 */
static bool continues_context(const struct allocation_context *context, struct range hole)
{
    return context->limit == hole.start + HEADER_BYTES &&
           !(*slot_at(hole.start).state & STATE_ANCHOR);
}

static void take_hole(struct allocation_context *context, struct range hole)
{
    size_t unused_before = context->limit - context->next;
    memset((void *)hole.start, 0, range_size(hole));
    if (!continues_context(context, hole))
        context->next = hole.start + HEADER_BYTES;
    context->limit = hole.end + HEADER_BYTES;
    size_t gained = context->limit - context->next - unused_before; /* it may wrap around */
    context->small_bytes += gained;
    context->uncounted_bytes += (int)gained;
}

static bool renew_window(struct allocation_context *context)
{
    size_t most = settings.collect_every != 0 ? settings.collect_every : SIZE_MAX;
    struct claim claim = {.attempt = claim_window, .bytes = min_size(BLOCK_BYTES, most)};
    contexts_report(context);
    bool claimed = visit_heap(&claim);
    context->window = claimed ? claim.memory : (struct range){0};
    return claimed;
}

static uintptr_t allocate_in_context(struct allocation_context *context, size_t bytes,
                                     uint32_t flags)
{
    for (unsigned windows = 0; context->limit - context->next < bytes;) {
        struct range hole = next_hole(context->window);
        bool fits = range_size(hole) >= bytes ||
                    (!range_is_empty(hole) && continues_context(context, hole));
        if (range_is_empty(hole)) {
            /* Windows whose holes are all too small come back after every collection. */
            if (windows++ == 2)
                return allocate_in_slot(context, bytes, flags);
            if (!renew_window(context))
                return 0;
        } else if (!fits && bytes > LARGEST_SKIPPING) {
            return allocate_in_slot(context, bytes, flags);
        } else {
            if (fits)
                take_hole(context, hole);
            context->window.start = hole.end;
        }
    }
    context->next += bytes;
    return context->next - bytes;
}

uintptr_t contexts_allocate(UNUSED void *self, struct allocation_context *context, size_t bytes,
                            uint32_t flags)
{
    bytes = align_up(bytes, WORD_BYTES);
    uintptr_t object = bytes <= LARGEST_MIXED ? allocate_in_context(context, bytes, flags)
                                              : allocate_in_slot(context, bytes, flags);
    if ((flags & ALLOCATE_FINALIZABLE) && object != 0 && !finalization_register(object)) {
        /* Nothing may walk over an object that never got a type. */
        context->limit = context->next;
        context->window = (struct range){0};
        return 0;
    }
    return object;
}

static void retire(struct allocation_context *context, UNUSED void *argument)
{
    size_t unused = context->limit - context->next;
    context->small_bytes -= unused;
    context->uncounted_bytes -= (int)unused;
    contexts_report(context);
    context->next = context->limit = 0;
    context->window = (struct range){0};
}

void contexts_retire_all(void)
{
    runtime->methods->GcEnumAllocContexts(runtime, retire, NULL);
    put_off_until = 0;
}
