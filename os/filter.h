/* The first step of scanning: picking out the words that point into the heap. It is the part that
 * vector instructions are good at, so each processor has its own. */
#ifndef OS_FILTER_H
#define OS_FILTER_H

#include "os/range.h"

/* A piece is a short run of aligned words: its address, and its length in the top 16 bits. */
enum { PIECE_LENGTH_SHIFT = 48 };

static inline uintptr_t piece_address(uint64_t piece)
{
    return piece & ((UINT64_C(1) << PIECE_LENGTH_SHIFT) - 1);
}

static inline size_t piece_words(uint64_t piece)
{
    return piece >> PIECE_LENGTH_SHIFT;
}

/* A word passes when ((word - base) & address_mask) < extent. */
struct os_sieve {
    uintptr_t base;
    size_t extent;
    uint64_t address_mask;
};

static inline bool os_sieve_passes(const struct os_sieve *sieve, uint64_t word)
{
    return ((word - sieve->base) & sieve->address_mask) < sieve->extent;
}

/* A filter may write this many words past the last one that it found. */
enum { OS_FILTER_SLACK = 8 };

/* Stores `word - base` for each word that passes, and returns how many did. */
typedef size_t os_filter(const uint64_t *pieces, size_t count, const struct os_sieve *sieve,
                         uint64_t *found);

struct os_filters {
    const char *name;
    os_filter *aligned;
    os_filter *unaligned; /* the other seven offsets; a 47-bit address needs only six bytes */
};

/* The sets that this processor can run, fastest first, then NULL. */
const struct os_filters *os_filters(size_t rank);

/* The bits of a pointer that the processor uses as an address. */
extern const uint64_t os_address_mask;

#endif
