/* To map is to commit. The space lies far from both ends of the address space, where Windows puts
 * things, and one reserved unit at its start tells another collector that it is taken. */
#include "os/memory.h"

#include "os/generic/space.h"
#include "os/windows/reservations.h"
#include "os/windows/system.h"

enum { PAGE_BYTES = 4096 };

struct range claimed_space;

static bool stake_out(struct range unit)
{
    return VirtualAlloc((void *)unit.start, range_size(unit), MEM_RESERVE, PAGE_NOACCESS) != NULL;
}

bool os_space_claim(struct range *space)
{
    KEEP_LAST_ERROR;
    if (!space_choose(space, stake_out, RESERVATION_BYTES))
        return false;
    claimed_space = *space;
    return true;
}

static bool query(uintptr_t address, MEMORY_BASIC_INFORMATION *region)
{
    return VirtualQuery((const void *)address, region, sizeof *region) != 0;
}

/* Two zones can share a reservation, so it may be there already, or appear at any moment. */
static bool reserve_around(struct range part)
{
    void *start = (void *)align_down(part.start, RESERVATION_BYTES);
    MEMORY_BASIC_INFORMATION region;
    return VirtualAlloc(start, RESERVATION_BYTES, MEM_RESERVE | MEM_WRITE_WATCH, PAGE_READWRITE) ||
           VirtualAlloc(start, RESERVATION_BYTES, MEM_RESERVE, PAGE_READWRITE) ||
           (query(part.start, &region) && region.AllocationBase == start);
}

static bool commit(struct range part, DWORD protection)
{
    return VirtualAlloc((void *)part.start, range_size(part), MEM_COMMIT, protection) != NULL;
}

static bool decommit(struct range part)
{
    return VirtualFree((void *)part.start, range_size(part), MEM_DECOMMIT);
}

bool os_memory_map(struct range range, bool executable)
{
    KEEP_LAST_ERROR;
    for_each_reservation (part, range) {
        if (reserve_around(part) &&
            commit(part, executable ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE))
            continue;
        range.end = part.start;
        for_each_reservation (committed, range)
            decommit(committed);
        return false;
    }
    return true;
}

/* MEM_RESET would not zero the pages. Committing them again fails only if someone took the last of
 * the system's memory in between, and then there is no way on but to wait for it. */
bool os_memory_discard(struct range range)
{
    KEEP_LAST_ERROR;
    MEMORY_BASIC_INFORMATION region;
    if (!query(range.start, &region))
        return false;
    for_each_reservation (part, range) {
        if (!decommit(part))
            memset((void *)part.start, 0, range_size(part));
        while (!commit(part, region.Protect))
            Sleep(1);
    }
    return true;
}

void os_memory_prefer_huge_pages(struct range range)
{
    (void)range; /* They take a privilege, and can be neither watched nor discarded. */
}

void os_memory_prefer_small_pages(struct range range)
{
    (void)range;
}

size_t os_page_size(void)
{
    return PAGE_BYTES;
}

/* Reading a guard page would take it away from the stack that it belongs to. */
static bool is_readable(const MEMORY_BASIC_INFORMATION *region)
{
    return region->State == MEM_COMMIT &&
           (region->Protect & (PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD)) == 0;
}

/* How far the pages from the start of `range` stay readable, or stay unreadable. */
static uintptr_t end_of_run(struct range range, bool readable)
{
    KEEP_LAST_ERROR;
    MEMORY_BASIC_INFORMATION region;
    while (!range_is_empty(range)) {
        if (!query(range.start, &region))
            return readable ? range.start : range.end;
        if (is_readable(&region) != readable)
            return range.start;
        range.start = range_of_region(&region).end;
    }
    return range.end;
}

bool os_memory_is_mapped(struct range range)
{
    return end_of_run(range, true) == range.end;
}

bool os_memory_has_hole(struct range range)
{
    return !os_memory_is_mapped(range);
}

bool os_memory_mapping_at(uintptr_t address, struct range *mapping)
{
    KEEP_LAST_ERROR;
    MEMORY_BASIC_INFORMATION region;
    if (!query(address, &region) || !is_readable(&region))
        return false;
    *mapping = range_of_region(&region);
    return true;
}

/* Nothing is gained by asking: every committed page is taken to have been written. */
struct range os_memory_anonymous_part(struct range range)
{
    (void)range;
    return (struct range){0};
}

void os_memory_each_written(struct range range, range_visitor *visit, void *context)
{
    while (!range_is_empty(range)) {
        struct range run = {range.start, end_of_run(range, true)};
        if (!range_is_empty(run))
            visit(run, context);
        range.start = end_of_run((struct range){run.end, range.end}, false);
    }
}
