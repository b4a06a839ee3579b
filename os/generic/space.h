/* Where the collector's memory goes: far from where systems and common runtimes put things. */
#ifndef OS_GENERIC_SPACE_H
#define OS_GENERIC_SPACE_H

#include "os/memory.h"
#include "os/process.h"

#define GIB (UINT64_C(1) << 30)

/* `stake_out` takes the first unit of a place if it is free. The space starts a random distance
 * after the first `gap` bytes, which is a multiple of a huge page. */
static inline bool space_choose(struct range *space, bool (*stake_out)(struct range unit),
                                size_t gap)
{
    /* In the first, bytes 4 and 5 of an address cannot occur together in UTF-8, and the low half is
     * no small integer. The others suit address spaces of 42 and 39 bits. */
    static const struct range places[] = {
        {0x4bc190000000, 0x4bc190000000 + 2048 * GIB},
        {0x01c190000000, 0x01c190000000 + 512 * GIB},
        {0x001d90000000, 0x001d90000000 + 48 * GIB},
    };
    enum { NEIGHBOURS_PER_PLACE = 4, RANDOM_HUGE_PAGES = 128 };

    for (size_t place = 0; place < sizeof places / sizeof *places; place++) {
        size_t size = range_size(places[place]);
        for (size_t neighbour = 0; neighbour < NEIGHBOURS_PER_PLACE; neighbour++) {
            *space = range_at(places[place].start + neighbour * size, size);
            if (stake_out(range_at(space->start, OS_MAP_UNIT))) {
                space->start += gap + os_random_word() % RANDOM_HUGE_PAGES * OS_HUGE_PAGE;
                return true;
            }
        }
    }
    return false;
}

#endif
