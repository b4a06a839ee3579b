/* The loops that every processor's filters share. */
#ifndef OS_GENERIC_FILTER_H
#define OS_GENERIC_FILTER_H

#include "os/filter.h"

#include <string.h>

/* Stores every word and keeps those that pass, so that no branch depends on the data. */
static inline size_t filter_aligned_scalar(const uint64_t *pieces, size_t count,
                                           const struct os_sieve *shared_sieve, uint64_t *found)
{
    const struct os_sieve sieve = *shared_sieve;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const volatile uint64_t *words = (const uint64_t *)piece_address(pieces[i]);
        for (size_t w = 0, length = piece_words(pieces[i]); w < length; w++) {
            uint64_t word = words[w];
            found[kept] = word - sieve.base;
            kept += os_sieve_passes(&sieve, word);
        }
    }
    return kept;
}

/* For each set of four lanes, the shuffle that brings the chosen lanes to the front. */
#define LANES_TO_FRONT(LANE)                                                                       \
  {                                                                                                \
    {0}, {LANE(0)}, {LANE(1)}, {LANE(0), LANE(1)}, {LANE(2)}, {LANE(0), LANE(2)},                  \
        {LANE(1), LANE(2)}, {LANE(0), LANE(1), LANE(2)}, {LANE(3)}, {LANE(0), LANE(3)},            \
        {LANE(1), LANE(3)}, {LANE(0), LANE(1), LANE(3)}, {LANE(2), LANE(3)},                       \
        {LANE(0), LANE(2), LANE(3)}, {LANE(1), LANE(2), LANE(3)},                                  \
        {LANE(0), LANE(1), LANE(2), LANE(3)},                                                      \
  }

/* Unaligned pointers are found by bytes 4 and 5 of the address, which hardly vary across the heap.
 * The top bit of byte 5 belongs to the tag. */
enum { CHUNK_BYTES = 32, ADDRESS_BYTES = 6, TELLING_BYTE = 5, TELLING_BITS = 0x7f };

struct byte_range {
    uint8_t lowest;
    uint8_t spread;
};

/* Bit i is set when (chunk[i] & bits) lies in `range`. The chunk is aligned. */
typedef uint32_t chunk_matcher(uintptr_t chunk, uint8_t bits, struct byte_range range);

static inline struct byte_range byte_range_of(const struct os_sieve *sieve, unsigned byte)
{
    uint64_t first = sieve->base >> 8 * byte;
    uint64_t spread = ((sieve->base + sieve->extent - 1) >> 8 * byte) - first;
    return (struct byte_range){(uint8_t)first, spread > UINT8_MAX ? UINT8_MAX : (uint8_t)spread};
}

/* Reads no further than `end`; the missing bytes are zero. */
static inline uint64_t unaligned_word(uintptr_t address, uintptr_t end)
{
    uint64_t word = 0;
    if (end - address >= sizeof word)
        memcpy(&word, (const void *)address, sizeof word);
    else
        memcpy(&word, (const void *)address, ADDRESS_BYTES);
    return word;
}

static inline __attribute__((always_inline)) size_t
filter_unaligned_with(chunk_matcher *match, const uint64_t *pieces, size_t count,
                      const struct os_sieve *sieve, uint64_t *found)
{
    const uint32_t aligned_positions = UINT32_C(0x01010101) << TELLING_BYTE;
    const struct byte_range high = byte_range_of(sieve, TELLING_BYTE);
    const struct byte_range low = byte_range_of(sieve, TELLING_BYTE - 1);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t start = piece_address(pieces[i]);
        uintptr_t end = start + piece_words(pieces[i]) * sizeof(uint64_t);
        for (uintptr_t chunk = align_down(start, CHUNK_BYTES); chunk < end; chunk += CHUNK_BYTES) {
            uint32_t hits = match(chunk, TELLING_BITS, high) & ~aligned_positions &
                            (match(chunk, UINT8_MAX, low) << 1 | 1);
            for (; hits != 0; hits &= hits - 1) {
                uintptr_t address = chunk + (unsigned)__builtin_ctz(hits) - TELLING_BYTE;
                if (address < start || address + ADDRESS_BYTES > end)
                    continue;
                uint64_t word = unaligned_word(address, end);
                found[kept] = word - sieve->base;
                kept += os_sieve_passes(sieve, word);
            }
        }
    }
    return kept;
}

#endif
