#include "src/heap/cache.h"

#include "src/base/settings.h"
#include "src/base/store.h"
#include "src/heap/supply.h"

enum {
    RUN_BYTES = 4096, /* zeroed at once, and still in the nearest cache when it is used */
    FIRST_APPETITE = 1024,
    FREE_LIST_BYTES = 32 << 10,
    FREE_LIST_MOST = 256,
};

struct bin no_bins[CLASS_COUNT];
__extension__ struct cache no_cache = {.bins = {[0 ... KIND_COUNT - 1] = no_bins}};

bool bin_next_run(struct bin *bin)
{
    struct window *window = bin->window;
    if (bin->cursor >= bin->window_end)
        return false;
    const struct slot_set *slots = window->slots;
    size_t first = bits_find(slot_bits(slots), window->next_slot, slots->end, true);
    size_t furthest = min_size(first + RUN_BYTES / bin->slot_bytes + 1, slots->end);
    size_t end = bits_find(slot_bits(slots), first, furthest, false);
    struct range run = range_at(block_address(window->span) + first * bin->slot_bytes,
                                (end - first) * bin->slot_bytes);
    if (kinds[window->kind].zeroed)
        memset((void *)run.start, 0, range_size(run));
    window->next_slot = (uint16_t)end;
    bin->cursor = run.start;
    bin->limit = run.end;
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
static uint32_t free_list_capacity(const struct window *window)
{
    if (kind_is_delicate(&kinds[window->kind]) || settings.collect_every != 0)
        return 0;
    return (uint32_t)clamp_size(FREE_LIST_BYTES / window->bin->slot_bytes, 2, FREE_LIST_MOST);
}

static size_t window_bytes(unsigned size_class)
{
    size_t words = divide_up(size_classes.all[size_class].slots, 64);
    return sizeof(struct window) + sizeof(struct slot_set) + words * sizeof(uint64_t);
}

struct bin *cache_open_bin(struct cache *cache, unsigned kind, unsigned size_class)
{
    if (cache->owned[kind] == NULL && (cache->owned[kind] = store_allocate(sizeof no_bins)) == NULL)
        return NULL;
    cache_restore(cache, kind, size_class);
    struct bin *bin = &cache->owned[kind][size_class];
    if (bin->window != NULL)
        return bin;
    struct window *window = store_allocate(window_bytes(size_class));
    if (window == NULL)
        return NULL;
    *window = (struct window){
        .next = cache->windows,
        .bin = bin,
        .appetite = FIRST_APPETITE,
        .kind = (uint8_t)kind,
        .size_class = (uint8_t)size_class,
        .slots = (struct slot_set *)(window + 1),
    };
    cache->windows = bin->window = window;
    bin->slot_bytes = size_classes.all[size_class].slot_bytes;
    bin->free_room = free_list_capacity(window);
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

    window->span = (uint32_t)span;
    window->next_slot = window->slots->first;
    window->appetite = (uint32_t)min_size(window->appetite + window->appetite / 2, BLOCK_BYTES);
    bin->cursor = bin->limit = block_address(span) + (size_t)window->slots->first * bin->slot_bytes;
    bin->window_end = block_address(span) + (size_t)window->slots->end * bin->slot_bytes;
    return true;
}

typedef void run_visitor(size_t span, size_t first, size_t count);

static void each_withheld_run(const struct window *window, run_visitor *visit)
{
    const struct bin *bin = window->bin;
    const struct slot_set *slots = window->slots;
    if (bin->cursor >= bin->window_end)
        return;
    for (size_t first, end = slot_at(bin->cursor).index;
         (first = bits_find(slot_bits(slots), end, slots->end, true)) < slots->end;) {
        end = bits_find(slot_bits(slots), first, slots->end, false);
        visit(window->span, first, end - first);
    }
}

/* A program that writes to a freed object can break the list, so it ends at the first bad entry. */
static bool is_on_list(const struct freed_object *object)
{
    return heap_holds((uintptr_t)object) && object_is_freed((uintptr_t)object);
}

void bin_spill(struct bin *bin, bool all)
{
    uint32_t capacity = free_list_capacity(bin->window);
    size_t unfiled = 0;
    while (bin->free_list != NULL && (all || bin->free_room <= capacity / 2)) {
        if (!is_on_list(bin->free_list)) {
            bin->free_list = NULL;
            bin->free_room = capacity;
            break;
        }
        struct slot slot = slot_at((uintptr_t)bin_pop(bin));
        if (unfiled != 0 && unfiled != slot.block->span)
            span_refile(unfiled);
        unfiled = slot.block->span;
        span_free_slots(unfiled, slot.index, 1);
    }
    if (unfiled != 0)
        span_refile(unfiled);
}

void cache_flush(struct cache *cache)
{
    for (struct window *window = cache->windows; window != NULL; window = window->next) {
        struct bin *bin = window->bin;
        if (bin->cursor < bin->window_end) {
            /* These were never allocated, so they were not freed either. */
            size_t freed_before = heap.freed_bytes;
            each_withheld_run(window, span_free_slots);
            span_refile(window->span);
            heap.claimed_bytes -= heap.freed_bytes - freed_before;
            heap.freed_bytes = freed_before;
        }
        bin->cursor = bin->limit = bin->window_end = 0;
        bin_spill(bin, true);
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
static void keep_run(size_t span, size_t first, size_t count)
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
        each_withheld_run(window, keep_run);
        const struct freed_object *object = window->bin->free_list;
        for (size_t left = FREE_LIST_MOST + 1; left > 0 && is_on_list(object); left--) {
            struct slot slot = slot_at((uintptr_t)object);
            keep_run(slot.block->span, slot.index, 1);
            object = object->next;
        }
    }
}
