#include "src/heap/thinning.h"

#include "os/memory.h"
#include "src/base/host.h"

/* No place above this has been thinned. */
static uintptr_t thinned_end;

/* The last range to be given each hint, which saves giving it again. */
static struct range last_small, last_huge;

/* The heap's first 2 MiB always have small pages. */
static struct range huge_pages_around(struct range range)
{
    struct range all = {heap.base + OS_HUGE_PAGE,
                        heap.base + align_down(heap_extent(), OS_HUGE_PAGE)};
    return range_overlap(range_widen(range, OS_HUGE_PAGE), all);
}

static bool is_news(struct range pages, struct range *same_hint, struct range *other_hint)
{
    if (range_is_empty(pages) || range_covers(*same_hint, pages))
        return false;
    *same_hint = pages;
    if (!range_is_empty(range_overlap(*other_hint, pages)))
        *other_hint = (struct range){0};
    return true;
}

void thinning_note_released(struct range range)
{
    struct range pages = huge_pages_around(range);
    if (is_news(pages, &last_small, &last_huge)) {
        os_memory_prefer_small_pages(pages);
        thinned_end = max_size(thinned_end, pages.end);
    }
}

void thinning_note_taken(struct range range)
{
    /* A large block of malloc's is often hardly touched. */
    if (range.start >= thinned_end || (host.replaces_malloc && range_size(range) >= LARGEST_SMALL))
        return;
    struct range pages = huge_pages_around(range);
    if (is_news(pages, &last_huge, &last_small))
        os_memory_prefer_huge_pages(pages);
}
