/* The space is chosen but not reserved: a reservation would count against `ulimit -v`, and slow
 * down Valgrind and core dumps. It lies far from where the kernel and the common runtimes put
 * things, and one mapped page at its start tells another collector that it is taken. */
#include "os/memory.h"

#include "os/generic/space.h"
#include "os/linux/mappings.h"
#include "os/linux/syscall.h"

#include <sys/auxv.h>
#include <sys/mman.h>

static bool map_exactly(struct range range, int protection)
{
    long result = SYSCALL(SYS_mmap, range.start, range_size(range), protection,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
    /* An emulator may take the address as a mere hint. */
    if (result > 0 && (uintptr_t)result != range.start)
        SYSCALL(SYS_munmap, result, range_size(range));
    return (uintptr_t)result == range.start;
}

static bool stake_out(struct range unit)
{
    return map_exactly(unit, PROT_NONE);
}

bool os_space_claim(struct range *space)
{
    return space_choose(space, stake_out, OS_HUGE_PAGE);
}

bool os_memory_map(struct range range, bool executable)
{
    return map_exactly(range, PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0));
}

bool os_memory_discard(struct range range)
{
    return SYSCALL(SYS_madvise, range.start, range_size(range), MADV_DONTNEED) == 0;
}

void os_memory_prefer_huge_pages(struct range range)
{
    SYSCALL(SYS_madvise, range.start, range_size(range), MADV_HUGEPAGE);
}

void os_memory_prefer_small_pages(struct range range)
{
    SYSCALL(SYS_madvise, range.start, range_size(range), MADV_NOHUGEPAGE);
}

size_t os_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

static long look_for_holes(struct range range)
{
    /* With MS_ASYNC, msync does nothing but look for holes. */
    struct range pages = range_widen(range, os_page_size());
    return SYSCALL(SYS_msync, pages.start, range_size(pages), MS_ASYNC);
}

bool os_memory_is_mapped(struct range range)
{
    return look_for_holes(range) == 0;
}

bool os_memory_has_hole(struct range range)
{
    return look_for_holes(range) == -ENOMEM;
}

struct search {
    struct range within, run, longest;
    size_t patience; /* in mappings */
};

static bool extend_anonymous_run(const struct mapping *mapping, void *context)
{
    struct search *search = context;
    struct range part = range_overlap(mapping->range, search->within);
    if (!range_is_empty(part) && !mapping->shared && mapping->inode == 0) {
        search->run = (struct range){search->run.end == part.start ? search->run.start : part.start,
                                     part.end};
        if (range_size(search->run) > range_size(search->longest))
            search->longest = search->run;
    }
    return mapping->range.end < search->within.end && search->patience-- > 0;
}

struct range os_memory_anonymous_part(struct range range)
{
    /* Reading a line of the list takes about as long as scanning this much. */
    const size_t bytes_per_mapping = 4096;
    struct search search = {.within = range, .patience = range_size(range) / bytes_per_mapping};
    mappings_each(extend_anonymous_run, &search);
    return search.longest;
}
