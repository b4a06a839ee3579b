/* Arrays of bits, in 64-bit words that may lie `stride` words apart. */
#ifndef SRC_BASE_BITS_H
#define SRC_BASE_BITS_H

#include "src/base/basics.h"

struct bits {
    uint64_t *words;
    size_t stride;
};

static inline uint64_t *bits_word(struct bits bits, size_t index)
{
    return &bits.words[index / 64 * bits.stride];
}

static inline bool bits_get(struct bits bits, size_t index)
{
    return *bits_word(bits, index) >> index % 64 & 1;
}

static inline void bits_set(struct bits bits, size_t index)
{
    *bits_word(bits, index) |= UINT64_C(1) << index % 64;
}

static inline void bits_clear(struct bits bits, size_t index)
{
    *bits_word(bits, index) &= ~(UINT64_C(1) << index % 64);
}

/* `count` is from 1 to 64. */
static inline uint64_t low_bits(size_t count)
{
    return UINT64_MAX >> (64 - count);
}

/* The set bits that lie within `reach` places of the lowest. `word` is not 0. */
static inline uint64_t bits_lowest(uint64_t word, size_t reach)
{
    return word & low_bits(min_size(reach, 64)) << __builtin_ctzll(word);
}

/* Those of the bits from `from` to `end` that lie in the same word as `from`. */
static inline uint64_t bits_mask(size_t from, size_t end)
{
    return low_bits(min_size(end - from, 64)) << from % 64;
}

/* Returns how many of the bits changed. */
static inline size_t bits_fill(struct bits bits, size_t from, size_t end, bool value)
{
    size_t changed = 0;
    for (; from < end; from = align_down(from + 64, 64)) {
        uint64_t *word = bits_word(bits, from);
        uint64_t differing = (value ? ~*word : *word) & bits_mask(from, end);
        changed += (size_t)__builtin_popcountll(differing);
        *word ^= differing;
    }
    return changed;
}

/* The first index from `from` whose bit is `value`, or `end`. */
static inline size_t bits_find(struct bits bits, size_t from, size_t end, bool value)
{
    for (; from < end; from = align_down(from + 64, 64)) {
        uint64_t word = *bits_word(bits, from);
        uint64_t matching = (value ? word : ~word) >> from % 64;
        if (matching != 0)
            return min_size(from + (size_t)__builtin_ctzll(matching), end);
    }
    return end;
}

/* One more than the last index below `end` whose bit is `value`, or 0. */
static inline size_t bits_find_back(struct bits bits, size_t end, bool value)
{
    for (; end > 0; end = align_down(end - 1, 64)) {
        uint64_t word = *bits_word(bits, end - 1);
        uint64_t matching = (value ? word : ~word) << (63 - (end - 1) % 64);
        if (matching != 0)
            return end - (size_t)__builtin_clzll(matching);
    }
    return 0;
}

#endif
