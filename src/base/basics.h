/* Small things that every module uses. */
#ifndef SRC_BASE_BASICS_H
#define SRC_BASE_BASICS_H

#include "os/compiler.h"
#include "os/range.h"

#include <atomic_ops.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define PRINTF_LIKE(position) __attribute__((format(OS_PRINTF, position, (position) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For data that a fast path reads: it spares a load of the address. */
#define INTERNAL extern OS_HIDDEN

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

enum { WORD_BYTES = sizeof(uintptr_t), CACHE_LINE = 64 };

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* `most` wins when the bounds cross. */
static inline size_t clamp_size(size_t value, size_t least, size_t most)
{
    return min_size(max_size(value, least), most);
}

static inline size_t excess_over(size_t value, size_t level)
{
    return value > level ? value - level : 0;
}

static inline size_t saturating_add(size_t a, size_t b)
{
    return a + b < a ? SIZE_MAX : a + b;
}

static inline size_t divide_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline bool is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

#endif
