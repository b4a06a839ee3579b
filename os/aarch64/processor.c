/* Filters for AArch64, in NEON, which every such processor has. */
#include "os/generic/filter.h"
#include "os/sync.h"

#include <arm_neon.h>

/* Loads and stores ignore the top byte, so a program may keep a tag there. */
const uint64_t os_address_mask = UINT64_MAX >> 8;

void os_relax(void)
{
    /* `yield` takes no time at all on most cores. */
    __asm__ volatile("isb" : : : "memory");
}

/* Each byte that matches becomes its own bit within a group of eight. */
static inline uint8x16_t match_half(uintptr_t half, uint8_t bits, struct byte_range range)
{
    const uint8x16_t own_bits = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    uint8x16_t bytes = vandq_u8(vld1q_u8((const uint8_t *)half), vdupq_n_u8(bits));
    uint8x16_t above = vsubq_u8(bytes, vdupq_n_u8(range.lowest));
    return vandq_u8(vcleq_u8(above, vdupq_n_u8(range.spread)), own_bits);
}

static inline uint32_t match_neon(uintptr_t chunk, uint8_t bits, struct byte_range range)
{
    uint8x16_t sums =
        vpaddq_u8(match_half(chunk, bits, range), match_half(chunk + 16, bits, range));
    sums = vpaddq_u8(sums, sums);
    return vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
}

static size_t unaligned_neon(const uint64_t *pieces, size_t count, const struct os_sieve *sieve,
                             uint64_t *found)
{
    return filter_unaligned_with(match_neon, pieces, count, sieve, found);
}

#define LANE_BYTES(n) (UINT64_C(0x0706050403020100) + (n)*UINT64_C(0x0808080808080808))
static const uint64_t lanes_to_front[16][4] = LANES_TO_FRONT(LANE_BYTES);

static inline uint32x4_t lanes_passing(uint64x2_t offsets, const struct os_sieve *sieve)
{
    return vreinterpretq_u32_u64(vcltq_u64(vandq_u64(offsets, vdupq_n_u64(sieve->address_mask)),
                                           vdupq_n_u64(sieve->extent)));
}

/* A vector load reads each aligned word whole, even while another thread stores to it. */
static inline size_t filter_four(const uint64_t *words, const struct os_sieve *sieve,
                                 uint64_t *found)
{
    /* Their sum has the set of lanes in its low four bits, and how many there are above. */
    const uint32x4_t weights = {16 + 1, 16 + 2, 16 + 4, 16 + 8};
    uint64x2_t low = vsubq_u64(vld1q_u64(words), vdupq_n_u64(sieve->base));
    uint64x2_t high = vsubq_u64(vld1q_u64(words + 2), vdupq_n_u64(sieve->base));
    uint32x4_t passes = vuzp1q_u32(lanes_passing(low, sieve), lanes_passing(high, sieve));
    uint32_t chosen = vaddvq_u32(vandq_u32(passes, weights));
    const uint8x16x2_t offsets = {{vreinterpretq_u8_u64(low), vreinterpretq_u8_u64(high)}};
    const uint8_t *order = (const uint8_t *)lanes_to_front[chosen % 16];
    vst1q_u8((uint8_t *)found, vqtbl2q_u8(offsets, vld1q_u8(order)));
    vst1q_u8((uint8_t *)(found + 2), vqtbl2q_u8(offsets, vld1q_u8(order + 16)));
    return chosen / 16;
}

static size_t aligned_neon(const uint64_t *pieces, size_t count,
                           const struct os_sieve *shared_sieve, uint64_t *found)
{
    const struct os_sieve sieve = *shared_sieve;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *words = (const uint64_t *)piece_address(pieces[i]);
        size_t left = piece_words(pieces[i]);
        for (; left >= 4; left -= 4, words += 4)
            kept += filter_four(words, &sieve, found + kept);
        const uint64_t rest = (uintptr_t)words | (uint64_t)left << PIECE_LENGTH_SHIFT;
        kept += filter_aligned_scalar(&rest, 1, &sieve, found + kept);
    }
    return kept;
}

const struct os_filters *os_filters(size_t rank)
{
    static const struct os_filters neon = {"NEON", aligned_neon, unaligned_neon};
    return rank == 0 ? &neon : NULL;
}
