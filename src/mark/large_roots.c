#include "src/mark/large_roots.h"

#include "os/memory.h"
#include "os/tracking.h"
#include "src/base/store.h"

#define LARGE (2 * MIB)
#define STEP (256 * KIB)

struct large_root {
    struct range pages;
    uintptr_t scanned_to; /* below it, every protected page has been scanned with today's marks */
    uintptr_t cursor;     /* of the pass between pauses */
    bool met;             /* in this pause */
};

static struct vector large_roots;

static struct large_root *large_root_at(size_t index)
{
    return (struct large_root *)large_roots.items + index;
}

static void remove_at(size_t index)
{
    *large_root_at(index) = *large_root_at(--large_roots.count);
}

bool root_is_large(const struct root *root)
{
    /* The heap's own pages are protected by other rules. */
    return root->source >= ROOT_PROGRAM && range_size(root->range) >= LARGE &&
           !heap_holds(root->range.start);
}

void large_roots_reset(void)
{
    for (size_t i = 0; i < large_roots.count; i++)
        large_root_at(i)->scanned_to = large_root_at(i)->pages.start;
}

static struct large_root *find(struct range pages)
{
    for (size_t i = 0; i < large_roots.count; i++)
        if (large_root_at(i)->pages.start == pages.start &&
            large_root_at(i)->pages.end == pages.end)
            return large_root_at(i);
    return NULL;
}

/* Two ranges cannot share pages: the first to protect one would hide the write from the other. */
static bool overlaps_another(struct range pages)
{
    for (size_t i = 0; i < large_roots.count; i++)
        if (!range_is_empty(range_overlap(large_root_at(i)->pages, pages)))
            return true;
    return false;
}

static struct large_root *find_or_add(struct range pages)
{
    struct large_root *root = find(pages);
    if (root == NULL && !overlaps_another(pages) &&
        (root = vector_append(&large_roots, sizeof *root)) != NULL) {
        *root = (struct large_root){pages, pages.start, pages.start, false};
        os_tracking_watch(pages);
    }
    return root;
}

static void protect_and_scan(struct range pages, void *marker)
{
    os_tracking_protect(pages);
    marker_scan_now(marker, pages, false);
}

static void catch_up(struct marker *marker, struct large_root *root, struct range part)
{
    os_tracking_each_written(range_overlap(part, (struct range){0, root->scanned_to}),
                             protect_and_scan, marker);
    if (part.end > root->scanned_to) {
        protect_and_scan((struct range){root->scanned_to, part.end}, marker);
        root->scanned_to = part.end;
    }
}

bool large_roots_scan(struct marker *marker, const struct root *root, bool may_wait)
{
    struct range pages = range_shrink(root->range, os_page_size());
    struct large_root *tracked = marking.wide ? NULL : find_or_add(pages);
    if (tracked == NULL) {
        marker_scan_now(marker, root->range, false);
        return true;
    }
    tracked->met = true;
    marker_scan_now(marker, (struct range){root->range.start, pages.start}, false);
    marker_scan_now(marker, (struct range){pages.end, root->range.end}, false);
    if (may_wait && tracked->scanned_to < pages.end)
        return false;
    catch_up(marker, tracked, pages);
    return true;
}

void large_roots_note_scanned(const struct root *root)
{
    struct large_root *tracked = find(range_shrink(root->range, os_page_size()));
    if (tracked != NULL) {
        tracked->met = true;
        tracked->scanned_to = tracked->pages.end;
    }
}

void large_roots_end_pause(void)
{
    for (size_t i = large_roots.count; i-- > 0;) {
        if (large_root_at(i)->met)
            large_root_at(i)->met = false;
        else
            remove_at(i);
    }
}

void large_roots_begin_pass(void)
{
    for (size_t i = 0; i < large_roots.count; i++)
        large_root_at(i)->cursor = large_root_at(i)->pages.start;
}

bool large_roots_step(struct marker *marker)
{
    for (size_t i = 0; i < large_roots.count; i++) {
        struct large_root *root = large_root_at(i);
        if (root->cursor < root->pages.end) {
            struct range part = range_overlap(range_at(root->cursor, STEP), root->pages);
            root->cursor = part.end;
            catch_up(marker, root, part);
            return true;
        }
    }
    return false;
}

void large_roots_forget(struct range range)
{
    for (size_t i = large_roots.count; i-- > 0;)
        if (!range_is_empty(range_overlap(large_root_at(i)->pages, range)))
            remove_at(i);
}
