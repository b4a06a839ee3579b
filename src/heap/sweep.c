#include "src/heap/sweep.h"

#include "src/heap/spans.h"

#include <string.h>

enum { POISON = 0xdb };

typedef uint8_t sixteen_states __attribute__((vector_size(16), may_alias));

static struct {
    size_t next; /* the lowest span that may be unswept; 0 when none is */
    enum mercy mercy;
    size_t survivors[2];
    size_t survivors_among_new;
    bool poisoning;
} sweep;

void sweep_begin(bool young_only)
{
    for (size_t block = 0, total = heap_block_count(); block < total; block += 64) {
        uint64_t *young = bits_word(heap_map(MAP_YOUNG), block);
        *bits_word(heap_map(MAP_UNSWEPT), block) =
            young_only ? *young : *bits_word(heap_map(MAP_SPANS), block);
        *young = 0;
    }
    sweep.next = heap_next(MAP_UNSWEPT, 0);
    sweep.mercy = SPARE_NOTHING;
    sweep.survivors_among_new = 0;
    memcpy(sweep.survivors, heap.used_bytes, sizeof sweep.survivors);
}

void sweep_show_mercy(enum mercy mercy)
{
    sweep.mercy = mercy;
}

static size_t sum_of(sixteen_states counts)
{
    const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
    uint64_t halves[2], pairs = 0;
    memcpy(halves, &counts, sizeof halves);
    for (size_t i = 0; i < 2; i++)
        pairs += (halves[i] & even_bytes) + (halves[i] >> 8 & even_bytes);
    return pairs * UINT64_C(0x0001000100010001) >> 48;
}

/* All ones in each lane whose state has one of `bits`. Subtracting it counts those lanes. */
static inline sixteen_states having(sixteen_states states, uint8_t bits)
{
    return (sixteen_states)((states & bits) != 0);
}

size_t sweep_forecast(unsigned kind)
{
    size_t bytes = 0;
    for (size_t span = 0; (span = heap_next(MAP_UNSWEPT, span)) != 0;) {
        if (heap.blocks[span].kind != kind)
            continue;
        const sixteen_states *states = (const sixteen_states *)span_states(span);
        sixteen_states dead = {0};
        for (size_t i = 0, count = divide_up(span_slots(span), sizeof *states); i < count; i++)
            dead -= having(states[i], heap_white());
        bytes += sum_of(dead) * heap.spans[span].slot_bytes;
    }
    return bytes;
}

static void ask_disclaim_procedure(const struct object *object, void *context)
{
    (void)context;
    if (kinds[object->kind].disclaim((void *)object->start))
        *object->state = STATE_KEPT;
}

static void poison(const struct object *object, void *context)
{
    (void)context;
    memset((void *)object->start, POISON, object->bytes);
}

struct census {
    size_t old;
    size_t young;
};

static bool any_having(const sixteen_states *states, size_t count, uint8_t bits)
{
    _Static_assert(STATES_UNIT == 4 * sizeof *states, "each step reads one unit");
    for (size_t i = 0; i < count; i += 4) {
        sixteen_states any = (states[i] | states[i + 1] | states[i + 2] | states[i + 3]) & bits;
        uint64_t halves[2];
        memcpy(halves, &any, sizeof halves);
        if ((halves[0] | halves[1]) != 0)
            return true;
    }
    return false;
}

/* States among `staying` stay, those among `renewed` become young, and the rest become free. */
static struct census rewrite_states(size_t span, uint8_t staying, uint8_t renewed)
{
    sixteen_states *states = (sixteen_states *)span_states(span);
    const size_t count = divide_up(span_slots(span), sizeof *states);
    /* Most young spans die whole. */
    if (!any_having(states, count, staying | renewed)) {
        memset(states, STATE_FREE, count * sizeof *states);
        return (struct census){0};
    }
    sixteen_states old = {0}, young = {0};
    for (size_t i = 0; i < count; i++) {
        sixteen_states stays = having(states[i], staying), renews = having(states[i], renewed);
        states[i] = (states[i] & stays) | (((states[i] & STATE_FREED) | STATE_YOUNG) & renews);
        old -= stays;
        young -= renews;
    }
    return (struct census){sum_of(old), sum_of(young)};
}

static struct census sweep_states(size_t span)
{
    if (sweep.mercy == SPARE_EVERYTHING)
        return rewrite_states(span, 0, STATE_IN_USE);
    if (sweep.mercy == SPARE_MALLOC && heap.blocks[span].kind == KIND_MALLOC)
        return rewrite_states(span, heap.black, STATE_KEPT | heap_white());
    if (span_kind(span)->disclaim != NULL)
        span_each_object(span, heap_white(), ask_disclaim_procedure, NULL);
    if (sweep.poisoning)
        span_each_object(span, heap_white(), poison, NULL);
    return rewrite_states(span, heap.black, STATE_KEPT);
}

static void sweep_span(size_t span)
{
    struct span *record = &heap.spans[span];
    struct census census = sweep_states(span);
    size_t free_slots = span_slots(span) - census.old - census.young;
    /* This wraps around, harmlessly, if a marker has revived a slot that was being freed. */
    size_t freed = (free_slots - record->free_slots) * record->slot_bytes;
    *span_used_bytes(span) -= freed;
    sweep.survivors[heap.blocks[span].scan != SCAN_NOTHING] -= freed;
    heap.swept_bytes += freed;

    if (record->has_new && heap.blocks[span].scan != SCAN_NOTHING)
        sweep.survivors_among_new += census.old * record->slot_bytes;

    record->has_new = false;
    record->free_slots = (uint16_t)free_slots;
    record->first_free = 0;
    record->holds_old = census.old > 0;
    if (census.young > 0)
        bits_set(heap_map(MAP_YOUNG), span);
    bits_clear(heap_map(MAP_UNSWEPT), span);
    span_refile(span);
}

uint8_t sweep_lasting_states(size_t span)
{
    bool spared = !bits_get(heap_map(MAP_UNSWEPT), span) || sweep.mercy == SPARE_EVERYTHING ||
                  (sweep.mercy == SPARE_MALLOC && heap.blocks[span].kind == KIND_MALLOC);
    return spared ? STATE_IN_USE : heap.black | STATE_KEPT;
}

bool sweep_is_pending(void)
{
    return sweep.next != 0;
}

bool sweep_span_early(size_t span)
{
    bool unswept = bits_get(heap_map(MAP_UNSWEPT), span);
    if (unswept)
        sweep_span(span);
    return unswept;
}

void sweep_some(size_t spans)
{
    for (; spans > 0 && sweep.next != 0; spans--) {
        size_t span = sweep.next;
        sweep.next = heap_next(MAP_UNSWEPT, span);
        __builtin_prefetch(span_states(sweep.next));
        sweep_span_early(span);
    }
}

void sweep_finish(void)
{
    sweep_some(SIZE_MAX);
}

size_t sweep_survivors(bool scanned)
{
    return sweep.survivors[scanned];
}

size_t sweep_survivors_among_new(void)
{
    return sweep.survivors_among_new;
}

void sweep_start_poisoning(void)
{
    sweep.poisoning = true;
}
