/* Write tracking by GetWriteWatch. It must be asked for when memory is reserved, so only the
 * collector's own space has it. A write costs no fault, so there is no protection to lift. */
#include "os/tracking.h"

#include "os/generic/run_by_run.h"
#include "os/windows/reservations.h"
#include "os/windows/system.h"

const char *os_tracking_start(bool insist)
{
    (void)insist;
    return NULL;
}

void os_tracking_forget(void)
{
}

void os_tracking_watch(struct range range)
{
    (void)range;
}

void os_tracking_unprotect(struct range range)
{
    (void)range;
}

/* A program may watch memory of its own, and would hide writes from the collector, or lose some. */
static bool is_watched(struct range range)
{
    return range_covers(claimed_space, range);
}

void os_tracking_protect(struct range range)
{
    KEEP_LAST_ERROR;
    if (is_watched(range))
        for_each_reservation (part, range)
            ResetWriteWatch((void *)part.start, range_size(part));
}

static void each_written_in(struct range part, range_visitor *visit, void *context)
{
    enum { MOST_PAGES = 512 };
    void *pages[MOST_PAGES];
    struct range run = {0};
    for (ULONG_PTR count = MOST_PAGES; count == MOST_PAGES && !range_is_empty(part);) {
        ULONG page_bytes;
        if (GetWriteWatch(0, (void *)part.start, range_size(part), pages, &count, &page_bytes)) {
            visit(part, context);
            break;
        }
        for (size_t i = 0; i < count; i++) {
            if ((uintptr_t)pages[i] != run.end) {
                if (!range_is_empty(run))
                    visit(run, context);
                run.start = (uintptr_t)pages[i];
            }
            part.start = run.end = (uintptr_t)pages[i] + page_bytes;
        }
    }
    if (!range_is_empty(run))
        visit(run, context);
    /* Left on the stack, the addresses would keep objects alive. */
    SecureZeroMemory(pages, sizeof pages);
}

void os_tracking_each_written(struct range range, range_visitor *visit, void *context)
{
    KEEP_LAST_ERROR;
    if (is_watched(range))
        for_each_reservation (part, range)
            each_written_in(part, visit, context);
    else if (!range_is_empty(range))
        visit(range, context);
}

void os_tracking_take_written(struct range range, range_visitor *visit, void *context)
{
    take_written_run_by_run(range, visit, context);
}
