#include "src/heap/cache.h"

#include "src/base/settings.h"
#include "src/base/store.h"
#include "src/heap/supply.h"

enum {
    RUN_BYTES = 4096, /* zeroed at once, and still in the nearest cache when it is used */
    FIRST_APPETITE = 1024,
    FIRST_LIST_BYTES = 32 << 10,
    FIRST_LIST_MOST = 256,
    LONGEST_LIST_BYTES = 512 << 10,
    LIST_GROWTH_BYTES = 2 << 20, /* for all the lists of a cache together */
};

struct bin no_bins[CLASS_COUNT];
__extension__ struct cache no_cache = {.bins = {[0 ... KIND_COUNT - 1] = no_bins}};

static void zero_run(uintptr_t base, uint64_t run, size_t slot_bytes)
{
    size_t first = (size_t)__builtin_ctzll(run), end = 64 - (size_t)__builtin_clzll(run);
    if (run == low_bits(end - first) << first) {
        memset((void *)(base + first * slot_bytes), 0, (end - first) * slot_bytes);
        return;
    }
    for (; run != 0; run &= run - 1) {
        char *slot = (char *)(base + (size_t)__builtin_ctzll(run) * slot_bytes);
        if (slot_bytes > 2 * CACHE_LINE) {
            memset(slot, 0, slot_bytes);
            continue;
        }
        for (size_t offset = 0; offset < slot_bytes; offset += GRANULE) {
            memset(slot + offset, 0, GRANULE);
            AO_compiler_barrier(); /* or the loop becomes a call */
        }
    }
}

/* The hardware cannot foresee scattered slots, nor follow a stream for every size class. */
static void prefetch_run(uintptr_t base, uint64_t run, size_t slot_bytes)
{
    if (slot_bytes < CACHE_LINE) {
        for (size_t offset = 0; offset < 64 * slot_bytes; offset += CACHE_LINE)
            __builtin_prefetch((const void *)(base + offset), 1);
        return;
    }
    for (; run != 0; run &= run - 1) {
        uintptr_t slot = base + (size_t)__builtin_ctzll(run) * slot_bytes;
        for (size_t offset = 0; offset < min_size(slot_bytes, RUN_BYTES / 2); offset += CACHE_LINE)
            __builtin_prefetch((const void *)(slot + offset), 1);
    }
}

bool bin_next_run(struct bin *bin)
{
    if (bin_is_used_up(bin))
        return false;
    struct window *window = bin->window;
    struct slot_set *slots = window->slots;
    size_t word = slots->first / 64;
    while (slots->bits[word] == 0)
        word++;
    uint64_t run = bits_lowest(slots->bits[word], window->run_reach);
    bin->run_word = (uint32_t)word;
    bin->run_base = block_address(bin->span) + word * 64 * bin->slot_bytes;
    if (kinds[window->kind].zeroed)
        zero_run(bin->run_base, run, bin->slot_bytes);
    else
        prefetch_run(bin->run_base, run, bin->slot_bytes);

    AO_compiler_barrier();
    bin->run = run;
    AO_compiler_barrier();
    slots->bits[word] &= ~run;
    slots->first = (uint16_t)(word * 64 + 64 - (size_t)__builtin_clzll(run));
    return true;
}

void cache_create(struct cache *cache)
{
    *cache = no_cache;
}

void cache_divert(struct cache *cache)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        AO_store((AO_t *)&cache->bins[kind], (AO_t)no_bins);
}

/* Under GC_COLLECT_EVERY there are no lists, so that every allocation is counted. */
static uint32_t first_list_capacity(const struct window *window)
{
    if (kind_is_delicate(&kinds[window->kind]) || settings.collect_every != 0)
        return 0;
    return (uint32_t)clamp_size(FIRST_LIST_BYTES / window->bin->slot_bytes, 2, FIRST_LIST_MOST);
}

static size_t window_bytes(unsigned size_class)
{
    size_t words = divide_up(size_classes.all[size_class].slots, 64);
    return sizeof(struct window) + sizeof(struct slot_set) + words * sizeof(uint64_t);
}

/* A list that has spilled and then run dry would have done better to keep what it had. */
static void lengthen_list_if_too_short(struct cache *cache, struct bin *bin)
{
    struct window *window = bin->window;
    if (!window->has_spilled || bin->free_list != NULL)
        return;
    window->has_spilled = false;
    size_t bytes = (size_t)window->list_capacity * bin->slot_bytes;
    if (2 * bytes > LONGEST_LIST_BYTES || cache->list_growth + bytes > LIST_GROWTH_BYTES)
        return;
    cache->list_growth += bytes;
    bin->free_room += window->list_capacity;
    window->list_capacity *= 2;
}

struct bin *cache_open_bin(struct cache *cache, unsigned kind, unsigned size_class)
{
    if (cache->owned[kind] == NULL && (cache->owned[kind] = store_allocate(sizeof no_bins)) == NULL)
        return NULL;
    cache_restore(cache, kind, size_class);
    struct bin *bin = &cache->owned[kind][size_class];
    if (bin->window != NULL) {
        lengthen_list_if_too_short(cache, bin);
        return bin;
    }
    struct window *window = store_allocate(window_bytes(size_class));
    if (window == NULL)
        return NULL;
    *window = (struct window){
        .next = cache->windows,
        .bin = bin,
        .appetite = FIRST_APPETITE,
        .run_reach =
            (uint8_t)clamp_size(RUN_BYTES / size_classes.all[size_class].slot_bytes, 1, 64),
        .kind = (uint8_t)kind,
        .size_class = (uint8_t)size_class,
        .slots = (struct slot_set *)(window + 1),
    };
    cache->windows = bin->window = window;
    bin->slot_bytes = size_classes.all[size_class].slot_bytes;
    bin->free_room = window->list_capacity = first_list_capacity(window);
    return bin;
}

bool bin_claim_window(struct bin *bin)
{
    struct window *window = bin->window;
    size_t bytes = window->appetite;
    if (settings.collect_every != 0)
        bytes = min_size(bytes, settings.collect_every);
    size_t span;
    do {
        span = supply_span(window->kind, window->size_class);
        if (span == 0)
            return false;
    } while (span_claim(span, divide_up(bytes, bin->slot_bytes), window->slots) == 0);

    bin->span = (uint32_t)span;
    window->appetite = (uint32_t)min_size(window->appetite + window->appetite / 2, BLOCK_BYTES);
    return true;
}

typedef void stretch_visitor(size_t span, size_t first, size_t count);

/* Bit 0 of `bits` is slot `origin`. */
static void each_stretch(size_t span, struct bits bits, size_t origin, size_t count,
                         stretch_visitor *visit)
{
    for (size_t first, end = 0; (first = bits_find(bits, end, count, true)) < count;) {
        end = bits_find(bits, first, count, false);
        visit(span, origin + first, end - first);
    }
}

/* A program that writes to a freed object can break the list, so it ends at the first bad entry. */
static bool is_on_list(const struct freed_object *object)
{
    return heap_holds((uintptr_t)object) && object_is_freed((uintptr_t)object);
}

/* Frees up to `most` objects from the head of the list, for as long as their slots adjoin. */
static size_t spill_stretch(struct bin *bin, size_t most)
{
    const size_t step = bin->slot_bytes;
    struct range stretch = range_at((uintptr_t)bin_pop(bin), step);
    const struct slot slot = slot_at(stretch.start);
    const size_t span = slot.block->span;
    size_t first = slot.index, end = first + 1;
    while (end - first < most) {
        const uintptr_t next = (uintptr_t)bin->free_list;
        if (next == stretch.start - step && first > 0 && object_is_freed(next)) {
            stretch.start = next;
            first--;
        } else if (next == stretch.end && end < span_slots(span) && object_is_freed(next)) {
            stretch.end += step;
            end++;
        } else {
            break;
        }
        bin_pop(bin);
    }
    span_free_slots(span, first, end - first);
    return span;
}

void bin_spill(struct bin *bin, bool all)
{
    const uint32_t capacity = bin->window->list_capacity;
    const size_t wanted_room = all ? SIZE_MAX : capacity / 2 + 1;
    size_t unfiled = 0;
    bin->window->has_spilled = !all;
    while (bin->free_list != NULL && bin->free_room < wanted_room) {
        if (!is_on_list(bin->free_list)) {
            bin->free_list = NULL;
            bin->free_room = capacity;
            break;
        }
        size_t span = spill_stretch(bin, wanted_room - bin->free_room);
        if (unfiled != 0 && unfiled != span)
            span_refile(unfiled);
        unfiled = span;
    }
    if (unfiled != 0)
        span_refile(unfiled);
}

/* The slots were never allocated, so they do not count as freed. */
static void give_back_window(struct bin *bin)
{
    struct slot_set *slots = bin->window->slots;
    slots->bits[bin->run_word] |= bin->run;
    size_t freed_before = heap.freed_bytes;
    each_stretch(bin->span, slot_bits(slots), 0, slots->end, span_free_slots);
    heap.claimed_bytes -= heap.freed_bytes - freed_before;
    heap.freed_bytes = freed_before;
    span_refile(bin->span);
    bits_fill(slot_bits(slots), 0, slots->end, false);
    slots->first = slots->end;
    bin->run = 0;
}

void cache_flush(struct cache *cache)
{
    for (struct window *window = cache->windows; window != NULL; window = window->next) {
        if (!bin_is_used_up(window->bin))
            give_back_window(window->bin);
        bin_spill(window->bin, true);
    }
}

void cache_destroy(struct cache *cache)
{
    cache_flush(cache);
    for (struct window *window = cache->windows, *next; window != NULL; window = next) {
        next = window->next;
        store_free(window, window_bytes(window->size_class));
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        store_free(cache->owned[kind], sizeof no_bins);
    cache_create(cache);
}

/* A slot that the trace has marked stays marked, since an old object may already point to it. */
static void keep_stretch(size_t span, size_t first, size_t count)
{
    const uint8_t black = heap.black;
    uint8_t *states = span_states(span) + first;
    if (memchr(states, black, count) == NULL)
        memset(states, STATE_KEPT, count);
    else
        for (size_t i = 0; i < count; i++)
            states[i] = states[i] == black ? black : STATE_KEPT;
    bits_set(heap_map(MAP_YOUNG), span);
}

void cache_keep(const struct cache *cache)
{
    for (const struct window *window = cache->windows; window != NULL; window = window->next) {
        struct bin *bin = window->bin;
        each_stretch(bin->span, slot_bits(window->slots), 0, window->slots->end, keep_stretch);
        each_stretch(bin->span, (struct bits){&bin->run, 1}, (size_t)bin->run_word * 64, 64,
                     keep_stretch);
        const struct freed_object *object = bin->free_list;
        for (size_t left = window->list_capacity + 1; left > 0 && is_on_list(object); left--) {
            struct slot slot = slot_at((uintptr_t)object);
            keep_stretch(slot.block->span, slot.index, 1);
            object = object->next;
        }
    }
}
