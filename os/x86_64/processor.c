/* Filters for x86-64, in SSE2, AVX2 and AVX-512. */
#include "os/generic/filter.h"
#include "os/sync.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512vl,bmi,bmi2,popcnt")))

const uint64_t os_address_mask = UINT64_MAX;

void os_relax(void)
{
    _mm_pause();
}

static inline uint32_t match_half_sse2(uintptr_t half, uint8_t bits, struct byte_range range)
{
    __m128i bytes = _mm_and_si128(_mm_load_si128((const void *)half), _mm_set1_epi8((char)bits));
    __m128i above = _mm_sub_epi8(bytes, _mm_set1_epi8((char)range.lowest));
    __m128i capped = _mm_min_epu8(above, _mm_set1_epi8((char)range.spread));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(above, capped));
}

static inline uint32_t match_sse2(uintptr_t chunk, uint8_t bits, struct byte_range range)
{
    return match_half_sse2(chunk, bits, range) | match_half_sse2(chunk + 16, bits, range) << 16;
}

static size_t unaligned_sse2(const uint64_t *pieces, size_t count, const struct os_sieve *sieve,
                             uint64_t *found)
{
    return filter_unaligned_with(match_sse2, pieces, count, sieve, found);
}

AVX2 static inline uint32_t match_avx2(uintptr_t chunk, uint8_t bits, struct byte_range range)
{
    __m256i bytes = _mm256_load_si256((const void *)chunk);
    __m256i above = _mm256_sub_epi8(_mm256_and_si256(bytes, _mm256_set1_epi8((char)bits)),
                                    _mm256_set1_epi8((char)range.lowest));
    __m256i capped = _mm256_min_epu8(above, _mm256_set1_epi8((char)range.spread));
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(above, capped));
}

AVX2 static size_t unaligned_avx2(const uint64_t *pieces, size_t count,
                                  const struct os_sieve *sieve, uint64_t *found)
{
    return filter_unaligned_with(match_avx2, pieces, count, sieve, found);
}

/* A long piece is likely part of a longer range, and the processor's own prefetching stops at the
 * end of each small page. */
static inline size_t words_ahead(uint64_t piece)
{
    return piece_words(piece) >= 64 ? 512 : 0;
}

#define LANE_HALVES(n) (UINT64_C(0x100000000) + (n)*UINT64_C(0x200000002))
static const _Alignas(32) uint64_t lanes_to_front[16][4] = LANES_TO_FRONT(LANE_HALVES);

AVX2 static size_t aligned_avx2(const uint64_t *pieces, size_t count, const struct os_sieve *sieve,
                                uint64_t *found)
{
    /* AVX2 compares only signed numbers. Flipping both sign bits gives the unsigned order. */
    const __m256i sign = _mm256_set1_epi64x(INT64_MIN);
    const __m256i extent = _mm256_xor_si256(_mm256_set1_epi64x((int64_t)sieve->extent), sign);
    const __m256i base = _mm256_set1_epi64x((int64_t)sieve->base);
    const __m256i mask = _mm256_set1_epi64x((int64_t)sieve->address_mask);
    const __m256i lanes = _mm256_setr_epi64x(0, 1, 2, 3);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const long long *words = (const long long *)piece_address(pieces[i]);
        const size_t ahead = words_ahead(pieces[i]);
        for (int64_t left = (int64_t)piece_words(pieces[i]); left > 0; left -= 4, words += 4) {
            __builtin_prefetch(words + ahead);
            __m256i wanted = _mm256_cmpgt_epi64(_mm256_set1_epi64x(left), lanes);
            __m256i offsets = _mm256_sub_epi64(_mm256_maskload_epi64(words, wanted), base);
            __m256i ordered = _mm256_xor_si256(_mm256_and_si256(offsets, mask), sign);
            __m256i passes = _mm256_cmpgt_epi64(extent, ordered);
            unsigned chosen = (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(passes));
            __m256i order = _mm256_load_si256((const void *)lanes_to_front[chosen]);
            _mm256_storeu_si256((void *)(found + kept),
                                _mm256_permutevar8x32_epi32(offsets, order));
            kept += (unsigned)__builtin_popcount(chosen);
        }
    }
    return kept;
}

AVX512 static size_t aligned_avx512(const uint64_t *pieces, size_t count,
                                    const struct os_sieve *sieve, uint64_t *found)
{
    const __m512i extent = _mm512_set1_epi64((int64_t)sieve->extent);
    const __m512i base = _mm512_set1_epi64((int64_t)sieve->base);
    const __m512i mask = _mm512_set1_epi64((int64_t)sieve->address_mask);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *words = (const uint64_t *)piece_address(pieces[i]);
        int left = (int)piece_words(pieces[i]);
        /* A masked load waits for every cache line that the whole vector covers. */
        if (left <= 4) {
            __m256i half =
                _mm256_maskz_loadu_epi64((__mmask8)_bzhi_u32(UINT8_MAX, (unsigned)left), words);
            __m256i offsets = _mm256_sub_epi64(half, _mm512_castsi512_si256(base));
            __mmask8 chosen =
                _mm256_cmplt_epu64_mask(_mm256_and_si256(offsets, _mm512_castsi512_si256(mask)),
                                        _mm512_castsi512_si256(extent));
            _mm256_storeu_si256((void *)(found + kept),
                                _mm256_mask_compress_epi64(offsets, chosen, offsets));
            kept += (unsigned)__builtin_popcount(chosen);
            continue;
        }
        const size_t ahead = words_ahead(pieces[i]);
        do {
            __builtin_prefetch(words + ahead);
            __mmask8 wanted = (__mmask8)_bzhi_u32(UINT8_MAX, (unsigned)left);
            __m512i offsets = _mm512_sub_epi64(_mm512_maskz_loadu_epi64(wanted, words), base);
            __mmask8 chosen = _mm512_cmplt_epu64_mask(_mm512_and_si512(offsets, mask), extent);
            /* Compressing straight to memory is many times slower on AMD. */
            _mm512_storeu_si512(found + kept, _mm512_mask_compress_epi64(offsets, chosen, offsets));
            kept += (unsigned)__builtin_popcount(chosen);
            words += 8;
            left -= 8;
        } while (left > 0);
    }
    return kept;
}

const struct os_filters *os_filters(size_t rank)
{
    static const struct os_filters sets[] = {
        {"AVX-512", aligned_avx512, unaligned_avx2},
        {"AVX2", aligned_avx2, unaligned_avx2},
        {"SSE2", filter_aligned_scalar, unaligned_sse2},
    };
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        rank += 2;
    else if (!__builtin_cpu_supports("avx512vl"))
        rank += 1;
    return rank < sizeof sets / sizeof *sets ? &sets[rank] : NULL;
}
