#include "src/heap/thinning.h"

#include "os/memory.h"
#include "src/base/host.h"
#include "src/heap/blocks.h"

/* These are offsets in the heap, since an address in static data would keep its object. */
static size_t thinned_end;
static struct range last_small, last_huge; /* to be given each hint, which saves giving it again */

/* The heap's first 2 MiB always have small pages. */
static struct range huge_pages_around(struct range range)
{
    struct range offsets = range_at(range.start - heap.base, range_size(range));
    struct range all = {OS_HUGE_PAGE, align_down(heap_extent(), OS_HUGE_PAGE)};
    return range_overlap(range_widen(offsets, OS_HUGE_PAGE), all);
}

static void hint(void (*prefer)(struct range range), struct range pages, struct range *last_same,
                 struct range *last_other)
{
    if (range_is_empty(pages) || range_covers(*last_same, pages))
        return;
    prefer(range_at(heap.base + pages.start, range_size(pages)));
    *last_same = pages;
    if (!range_is_empty(range_overlap(*last_other, pages)))
        *last_other = (struct range){0};
}

void thinning_note_released(struct range range)
{
    if (range_is_empty(range))
        return;
    struct range pages = huge_pages_around(range);
    hint(os_memory_prefer_small_pages, pages, &last_small, &last_huge);
    thinned_end = max_size(thinned_end, pages.end);
}

void thinning_note_taken(struct range range)
{
    /* A large block of malloc's is often hardly touched. */
    if (host.replaces_malloc && footprint_has_much_malloc() && range_size(range) >= LARGEST_SMALL)
        return;
    struct range pages = huge_pages_around(range);
    if (pages.start < thinned_end)
        hint(os_memory_prefer_huge_pages, pages, &last_huge, &last_small);
}
