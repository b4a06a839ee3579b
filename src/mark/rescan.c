#include "src/mark/rescan.h"

#include "os/memory.h"
#include "os/tracking.h"
#include "src/heap/protection.h"

#include <string.h>

enum {
    SLICE_BYTES = 16 << 20,
    MOST_HEAT = 3,
    EFFORT_PER_SLICE = 4096,
};

static volatile unsigned current_cleaning, cleanings;
static AO_t written_pages, faults;

void rescan_push_cleaning(struct marker *marker, enum cleaning cleaning)
{
    AO_int_store(&current_cleaning, cleaning);
    AO_int_store(&cleanings, cleanings + 1);
    for (size_t offset = 0, extent = heap_extent(); offset < extent; offset += SLICE_BYTES)
        marker_push(marker, task_make(TASK_CLEAN, heap.base + offset, 0));
}

struct cleaning_tally rescan_take_tally(void)
{
    struct cleaning_tally tally = {AO_load(&written_pages), AO_load(&faults)};
    AO_store(&written_pages, 0);
    AO_store(&faults, 0);
    return tally;
}

struct slice {
    struct marker *marker;
    enum cleaning cleaning;
    struct cleaning_tally tally;
    size_t judged_block;
    struct range to_protect; /* the written pages within it are yet to be protected and scanned */
};

static bool is_tracked(size_t block)
{
    const struct block *descriptor = &heap.blocks[block];
    return AO_int_load_acquire(&descriptor->states) != 0 && descriptor->scan != SCAN_NOTHING &&
           kinds[descriptor->kind].layout != LAYOUT_CLIENT_CODE;
}

static bool needs_rescan(const struct slice *slice, size_t block)
{
    return is_tracked(block) &&
           (slice->cleaning != CLEAN_OLD || heap.spans[heap.blocks[block].span].holds_old);
}

/* Its descriptor can only be applied to all of it, so it is protected and scanned as a whole. */
static bool is_in_large_described(size_t block)
{
    const struct block *descriptor = &heap.blocks[block];
    return descriptor->granules == 0 && kinds[descriptor->kind].layout == LAYOUT_DESCRIBED;
}

/* A fault costs several times what scanning the page does. So a block that is being allocated in
 * stays open, and one that keeps being written stays open for longer each time. */
static bool is_worth_protecting(struct slice *slice, size_t block, size_t pages)
{
    if (slice->cleaning != CLEAN_OLD)
        return slice->cleaning == CLEAN_AND_PROTECT;
    struct span *record = &heap.spans[block];
    if (bits_get(heap_map(MAP_YOUNG), heap.blocks[block].span))
        return false;
    if (slice->judged_block != block) {
        slice->judged_block = block;
        if (record->rest == 0) {
            record->rest = (uint8_t)(1 << min_size(record->heat, MOST_HEAT));
            record->heat = (uint8_t)min_size(record->heat + 1U, MOST_HEAT);
        }
        record->rest--;
    }
    if (record->rest == 0 && record->heat > 1)
        slice->tally.faults += pages;
    return record->rest == 0;
}

static struct range part_in_first_block(struct range range)
{
    return range_overlap(range, block_range(block_of(range.start), 1));
}

/* The first index from `from` whose state is marked, or is not; or `end`. */
static size_t find_marked(const uint8_t *states, size_t from, size_t end, bool marked)
{
    const uint64_t black = heap.black * EVERY_BYTE;
    for (; from < end; from = align_down(from + 8, 8)) {
        uint64_t eight = AO_load((const AO_t *)(states + align_down(from, 8)));
        uint64_t matching = ((marked ? eight : ~eight) & black) >> from % 8 * 8;
        if (matching != 0)
            return min_size(from + (size_t)__builtin_ctzll(matching) / 8, end);
    }
    return end;
}

static size_t slots_end(struct range part)
{
    struct slot last = slot_at(part.end - 1);
    return min_size(last.index + 1, span_slots(last.block->span));
}

static bool holds_marked(struct range part)
{
    struct slot first = slot_at(part.start);
    size_t end = slots_end(part);
    return find_marked(span_states(first.block->span), first.index, end, true) < end;
}

static void rescan_whole_once(struct slice *slice, size_t span)
{
    struct span *record = &heap.spans[span];
    unsigned before = AO_int_load(&record->rescanned_in), now = AO_int_load(&cleanings);
    if (before == now || !AO_int_compare_and_swap(&record->rescanned_in, before, now))
        return;
    struct range whole = block_range(span, record->blocks);
    if (is_worth_protecting(slice, span, 1))
        protection_apply(whole);
    if (!holds_marked(part_in_first_block(whole)))
        return;
    slice->tally.written_pages += range_size(whole) / SMALL_PAGE;
    if (slice->cleaning != CLEAN_NOTHING)
        marker_push(slice->marker, task_make(TASK_WORDS, whole.start, SCAN_BY_KIND));
}

/* `part` lies within one tracked block. */
static void rescan_part(struct slice *slice, struct range part)
{
    if (!holds_marked(part))
        return;
    size_t pages = range_size(part) / SMALL_PAGE;
    slice->tally.written_pages += pages;
    if (slice->cleaning != CLEAN_NOTHING)
        marker_push(slice->marker, task_make(TASK_WRITTEN, part.start, pages));
    else if (bits_get(heap_map(MAP_PROTECTED), block_of(part.start)))
        slice->tally.faults += pages;
}

/* These include any page that has been written since the first look, whatever its block. */
static void on_protected(struct range pages, void *slice)
{
    for (struct range part; !range_is_empty(pages); pages.start = part.end) {
        part = part_in_first_block(pages);
        if (is_tracked(block_of(part.start)))
            rescan_part(slice, part);
    }
}

/* Each call to the system interrupts every running thread, so one covers many runs. */
static void protect_gathered(struct slice *slice)
{
    const struct range all = slice->to_protect, whole_pages = range_shrink(all, os_page_size());
    slice->to_protect = (struct range){0};
    if (range_is_empty(whole_pages)) {
        on_protected(all, slice);
        return;
    }
    on_protected((struct range){all.start, whole_pages.start}, slice);
    protection_take_written(whole_pages, on_protected, slice);
    on_protected((struct range){whole_pages.end, all.end}, slice);
}

static void on_written(struct range written, void *context)
{
    struct slice *slice = context;
    written.end = min_size(written.end, heap.base + heap_extent());
    for (struct range part; !range_is_empty(written); written.start = part.end) {
        part = part_in_first_block(written);
        const size_t block = block_of(part.start);
        const bool is_due = needs_rescan(slice, block);
        if (is_due && !is_in_large_described(block) &&
            is_worth_protecting(slice, block, range_size(part) / SMALL_PAGE)) {
            if (range_is_empty(slice->to_protect))
                slice->to_protect.start = part.start;
            slice->to_protect.end = part.end;
            continue;
        }
        if (!range_is_empty(slice->to_protect))
            protect_gathered(slice);
        if (is_due && is_in_large_described(block))
            rescan_whole_once(slice, heap.blocks[block].span);
        else if (is_due)
            rescan_part(slice, part);
    }
}

void rescan_clean_slice(struct marker *marker, uintptr_t start)
{
    struct slice slice = {.marker = marker, .cleaning = AO_int_load(&current_cleaning)};
    struct range range = {start, min_size(start + SLICE_BYTES, heap.base + heap_extent())};
    os_tracking_each_written(range_widen(range, os_page_size()), on_written, &slice);
    protect_gathered(&slice);
    AO_fetch_and_add(&written_pages, slice.tally.written_pages);
    AO_fetch_and_add(&faults, slice.tally.faults);
    marker->work += EFFORT_PER_SLICE;
}

/* Adjacent marked objects are scanned as one range, and only where they were written. One with a
 * descriptor is scanned whole, since the descriptor may be what changed. */
void rescan_written(struct marker *marker, struct range pages)
{
    size_t span = heap.blocks[block_of(pages.start)].span;
    const uint8_t *states = span_states(span);
    size_t end = slots_end(pages);
    /* An unaligned pointer may straddle the edge of a page. */
    size_t margin = marking.wide ? WORD_BYTES : 0;
    struct range reach = {pages.start - margin, pages.end + margin};
    for (size_t first, next = slot_at(pages.start).index;
         (first = find_marked(states, next, end, true)) < end;) {
        struct object object = object_in_span(span, first);
        if (span_kind(span)->layout == LAYOUT_CONSERVATIVE) {
            next = find_marked(states, first + 1, end, false);
            object.bytes *= next - first;
            marker_push_range(marker, range_overlap(object_range(&object), reach));
        } else {
            next = first + 1;
            marker_push(marker, task_make(TASK_WORDS, object.start, SCAN_BY_KIND));
        }
    }
}

void rescan_push_watched(struct marker *marker, bool all)
{
    for (size_t span = 0; (span = heap_next(MAP_WATCHED, span)) != 0;) {
        const struct kind *kind = span_kind(span);
        bool only_when_young = kind->uncollectable && kind->layout != LAYOUT_CLIENT_CODE;
        if (all || !only_when_young || bits_get(heap_map(MAP_YOUNG), span))
            marker_push(marker, task_make(TASK_WATCHED, block_address(span), 0));
    }
}

static void mark_unless_freed(const struct object *object, void *marker)
{
    if ((AO_char_load(object->state) & STATE_FREED) == 0)
        marker_mark_object(marker, object);
}

static void push_object(const struct object *object, void *marker)
{
    marker_push(marker, task_make(TASK_WORDS, object->start, SCAN_BY_KIND));
}

void rescan_watched(struct marker *marker, size_t span)
{
    const struct kind *kind = span_kind(span);
    if (kind->layout == LAYOUT_CLIENT_CODE)
        span_each_object(span, heap.black, push_object, marker);
    if (kind->uncollectable)
        span_each_object(span, heap_white(), mark_unless_freed, marker);
    else if (kind->keeps_referents)
        span_each_object(span, heap_white(), push_object, marker);
}

static void scan_again(const struct object *object, void *context)
{
    struct marker *marker = context;
    push_object(object, marker);
    marker_work(marker, SIZE_MAX);
}

void rescan_everything(struct marker *marker)
{
    for (size_t span = 0; (span = heap_next(MAP_SPANS, span)) != 0;) {
        if (heap.blocks[span].scan != SCAN_NOTHING)
            span_each_object(span, heap.black, scan_again, marker);
        if (kind_is_watched(span_kind(span))) {
            rescan_watched(marker, span);
            marker_work(marker, SIZE_MAX);
        }
    }
}
