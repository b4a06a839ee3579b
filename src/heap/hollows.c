#include "src/heap/hollows.h"

#include "os/memory.h"
#include "src/heap/blocks.h"
#include "src/heap/thinning.h"

/* Each run of whole pages among the free slots. Returns their size. */
static size_t each_empty_run(size_t span, bool (*visit)(struct range pages))
{
    const uint8_t *states = span_states(span);
    const size_t slots = span_slots(span), slot_bytes = heap.spans[span].slot_bytes;
    const size_t page = os_page_size();
    const struct range whole = block_range(span, heap.spans[span].blocks);
    size_t bytes = 0;
    for (size_t first = 0, end; first < slots; first = end + 1) {
        for (end = first; end < slots && AO_char_load(&states[end]) == STATE_FREE;)
            end++;
        struct range run = {whole.start + first * slot_bytes,
                            end < slots ? whole.start + end * slot_bytes : whole.end};
        run = range_shrink(run, page);
        if (!range_is_empty(run) && (visit == NULL || visit(run)))
            bytes += range_size(run);
    }
    return bytes;
}

static size_t hollow_bytes(size_t span)
{
    return (size_t)heap.spans[span].hollow_pages * SMALL_PAGE;
}

static size_t make_hollow(size_t span)
{
    const size_t before = hollow_bytes(span);
    if (each_empty_run(span, NULL) <= before)
        return 0;
    const size_t gained = excess_over(each_empty_run(span, os_memory_discard), before);
    heap.spans[span].hollow_pages = (uint8_t)((before + gained) / SMALL_PAGE);
    footprint.hollow_bytes += gained;
    thinning_note_released(block_range(span, heap.spans[span].blocks));
    return gained;
}

size_t hollows_make(size_t bytes)
{
    if (heap.tracing)
        return 0;
    size_t released = 0;
    for (size_t end = heap_block_count();
         released < bytes && (end = bits_find_back(heap_map(MAP_SPARSE), end, true)) > 0;) {
        bits_clear(heap_map(MAP_SPARSE), --end);
        released += make_hollow(end);
    }
    return released;
}

void hollows_forget(size_t span)
{
    footprint.hollow_bytes -= hollow_bytes(span);
    heap.spans[span].hollow_pages = 0;
}
