/* Memory that has been returned after a spike stays returned. Linux would take minutes to fill up
 * the huge pages that still hold something, so this asks it to do that at once. */
#include "tests/support/test.h"

#include "tests/hardening/usage.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, PIECE = 200 << 10, PIECES = 400, MADVISE_COLLAPSE = 25 };

static void *pieces[PIECES];

/* Returns how many are allowed to be huge. The system may have none to spare just now. */
static size_t collapse_huge_pages(uintptr_t start, uintptr_t end)
{
    size_t allowed = 0;
    for (uintptr_t page = start / HUGE_PAGE * HUGE_PAGE + HUGE_PAGE; page < end; page += HUGE_PAGE)
        allowed += madvise((void *)page, HUGE_PAGE, MADVISE_COLLAPSE) == 0 || errno != EINVAL;
    return allowed;
}

static void fill_gaps(void)
{
    for (size_t i = 0; i < PIECES; i++)
        if (pieces[i] == NULL)
            pieces[i] = memset(GC_MALLOC_ATOMIC(PIECE), 1, PIECE);
}

int main(void)
{
    GC_INIT();
    fill_gaps();
    uintptr_t start = (uintptr_t)pieces[0], end = (uintptr_t)pieces[PIECES - 1];
    size_t dense = collapse_huge_pages(start, end);
    if (dense == 0)
        skip("huge pages cannot be made on request");

    for (size_t i = 0; i < PIECES; i++)
        if (i % 8 != 0)
            pieces[i] = NULL;
    GC_gcollect_and_unmap();
    size_t returned = status_figure("RssAnon");
    CHECK_THAT(returned * KIB, <, PIECES * PIECE / 3);
    collapse_huge_pages(start, end);
    CHECK_THAT(status_figure("RssAnon"), <, returned + 8 * KIB);

    fill_gaps();
    CHECK_THAT(collapse_huge_pages(start, end), >, dense / 2);
    puts("ok");
    return EXIT_SUCCESS;
}
