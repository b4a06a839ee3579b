/* Making spans and objects by hand, for the suites of src/heap. */
#ifndef TESTS_UNIT_HEAP_SUPPORT_H
#define TESTS_UNIT_HEAP_SUPPORT_H

#include "tests/unit/unit.h"

#include "src/heap/blocks.h"
#include "src/heap/check.h"
#include "src/heap/supply.h"

/* Makes the lowest `wanted` free slots young. Returns how many there were. */
static inline size_t claim(size_t span, size_t wanted)
{
    union {
        struct slot_set set;
        char room[sizeof(struct slot_set) + MOST_SLOTS / 8];
    } claimed = {.room = {0}};
    return span_claim(span, wanted, &claimed.set);
}

/* A new span with every slot in use. */
static inline size_t full_span(unsigned kind, unsigned size_class)
{
    size_t span = supply_span(kind, size_class);
    REQUIRE(span != 0 && claim(span, MOST_SLOTS) == span_slots(span));
    return span;
}

static inline bool block_is_free(size_t block)
{
    return bits_get(heap_map(MAP_FREE), block);
}

/* A fixture's teardown. */
static inline void check_heap(void)
{
    ck_assert_pstr_eq(heap_check(), NULL);
}

#endif
