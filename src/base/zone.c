#include "src/base/zone.h"

#include "os/memory.h"

static struct range space;
static uintptr_t unassigned;

bool zones_start(void)
{
    if (!os_space_claim(&space))
        return false;
    unassigned = space.start;
    return true;
}

struct range zones_space(void)
{
    return space;
}

void zone_create(struct zone *zone, size_t parts)
{
    size_t share = align_down(range_size(space) / parts, OS_HUGE_PAGE);
    *zone = (struct zone){.start = unassigned,
                          .capacity = min_size(share, space.end - unassigned),
                          .small_bytes = 4 * OS_HUGE_PAGE};
    unassigned += zone->capacity;
}

bool zone_grow(struct zone *zone, size_t bytes)
{
    if (bytes > zone->capacity)
        return false;
    size_t wanted = align_up(bytes, bytes <= zone->small_bytes ? 4 * OS_MAP_UNIT : OS_HUGE_PAGE);
    struct range added = {zone->start + zone->mapped, zone->start + wanted};
    if (!os_memory_map(added, zone->executable))
        return false;
    if (wanted > zone->small_bytes) {
        added.start = max_size(added.start, zone->start + zone->small_bytes);
        os_memory_prefer_huge_pages(added);
    }
    zone->mapped = wanted;
    return true;
}

void zone_discard(const struct zone *zone, size_t from)
{
    from = align_up(from, OS_MAP_UNIT);
    if (from < zone->mapped)
        os_memory_discard((struct range){zone->start + from, zone->start + zone->mapped});
}
