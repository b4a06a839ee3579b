/* Addresses travel as integers, because most of those that a collector handles point nowhere. */
#ifndef OS_RANGE_H
#define OS_RANGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes from `start` up to, but not including, `end`. */
struct range {
    uintptr_t start;
    uintptr_t end;
};

typedef void range_visitor(struct range range, void *context);

static inline struct range range_at(uintptr_t start, size_t bytes)
{
    return (struct range){start, start + bytes};
}

static inline size_t range_size(struct range range)
{
    return range.end - range.start;
}

static inline bool range_is_empty(struct range range)
{
    return range.start >= range.end;
}

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

static inline bool range_covers(struct range outer, struct range inner)
{
    return inner.start >= outer.start && inner.end <= outer.end;
}

/* The result is empty, and may end before it starts, when the two do not meet. */
static inline struct range range_overlap(struct range a, struct range b)
{
    return (struct range){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

/* `alignment` is a power of two. */
static inline uintptr_t align_down(uintptr_t value, size_t alignment)
{
    return value & ~(uintptr_t)(alignment - 1);
}

static inline uintptr_t align_up(uintptr_t value, size_t alignment)
{
    return align_down(value + alignment - 1, alignment);
}

/* The largest aligned range within `range`. */
static inline struct range range_shrink(struct range range, size_t alignment)
{
    return (struct range){align_up(range.start, alignment), align_down(range.end, alignment)};
}

/* The smallest aligned range around `range`. */
static inline struct range range_widen(struct range range, size_t alignment)
{
    return (struct range){align_down(range.start, alignment), align_up(range.end, alignment)};
}

#endif
