#include "src/mark/large_roots.h"

#include "os/memory.h"
#include "os/tracking.h"
#include "src/base/store.h"

#define LARGE (2 * MIB)
#define WORTH_SIFTING (8 * MIB)
#define STEP (256 * KIB)

struct large_root {
    struct range pages;
    uintptr_t scanned_to; /* below it, every protected page has been scanned with today's marks */
    uintptr_t cursor;     /* of the pass between pauses */
    size_t used_bytes;    /* below scanned_to */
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

static struct range siftable_part(const struct root *root)
{
    bool is_worth_it = root->source >= ROOT_LIBRARY && root->source != ROOT_MAPPING &&
                       range_size(root->range) >= WORTH_SIFTING;
    return is_worth_it ? os_memory_anonymous_part(root->range) : (struct range){0};
}

struct sifting {
    enum root_source source;
    root_visitor *visit;
};

static void visit_part(struct range part, void *context)
{
    const struct sifting *sifting = context;
    if (!range_is_empty(part))
        sifting->visit(&(struct root){part, sifting->source, part.start});
}

void root_each_used_part(const struct root *root, root_visitor *visit)
{
    struct range siftable = siftable_part(root);
    if (range_is_empty(siftable)) {
        visit(root);
        return;
    }
    struct sifting sifting = {root->source, visit};
    visit_part((struct range){root->range.start, siftable.start}, &sifting);
    os_memory_each_written(siftable, visit_part, &sifting);
    visit_part((struct range){siftable.end, root->range.end}, &sifting);
}

void large_roots_reset(void)
{
    for (size_t i = 0; i < large_roots.count; i++) {
        large_root_at(i)->scanned_to = large_root_at(i)->pages.start;
        large_root_at(i)->used_bytes = 0;
    }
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
        *root =
            (struct large_root){.pages = pages, .scanned_to = pages.start, .cursor = pages.start};
        os_tracking_watch(pages);
    }
    return root;
}

struct pass {
    struct marker *marker;
    size_t bytes;
};

static void protect_and_scan(struct range pages, void *context)
{
    struct pass *pass = context;
    os_tracking_protect(pages);
    marker_scan_now(pass->marker, pages, false);
    pass->bytes += range_size(pages);
}

/* A page that is passed over stays unprotected, so it counts as written and comes up again. */
static void sift_and_scan(struct range pages, void *context)
{
    os_memory_each_written(pages, protect_and_scan, context);
}

static void catch_up(struct marker *marker, struct large_root *root, struct range part)
{
    range_visitor *scan =
        range_size(root->pages) >= WORTH_SIFTING ? sift_and_scan : protect_and_scan;
    struct pass pass = {marker, 0};
    os_tracking_each_written(range_overlap(part, (struct range){0, root->scanned_to}), scan, &pass);
    if (part.end > root->scanned_to) {
        pass.bytes = 0;
        scan((struct range){root->scanned_to, part.end}, &pass);
        root->used_bytes += pass.bytes;
        root->scanned_to = part.end;
    }
}

struct large_scan large_roots_scan(struct marker *marker, const struct root *root, bool may_wait)
{
    struct range own = marking.wide ? (struct range){0} : os_memory_anonymous_part(root->range);
    struct range pages = range_shrink(own, os_page_size());
    struct large_root *tracked = range_is_empty(pages) ? NULL : find_or_add(pages);
    if (tracked == NULL) {
        marker_scan_now(marker, root->range, false);
        return (struct large_scan){.bytes = range_size(root->range)};
    }
    tracked->met = true;
    marker_scan_now(marker, (struct range){root->range.start, pages.start}, false);
    marker_scan_now(marker, (struct range){pages.end, root->range.end}, false);
    const bool put_off = may_wait && tracked->scanned_to < pages.end;
    if (!put_off)
        catch_up(marker, tracked, pages);
    return (struct large_scan){put_off, tracked->used_bytes};
}

void large_roots_note_scanned(const struct root *root, size_t used_bytes)
{
    for (size_t i = 0; i < large_roots.count; i++) {
        struct large_root *tracked = large_root_at(i);
        if (range_covers(root->range, tracked->pages)) {
            tracked->met = true;
            tracked->scanned_to = tracked->pages.end;
            tracked->used_bytes = used_bytes;
        }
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
