/* The two inner loops of kernel.c, once for each instruction set. The portable ones say what
 * they all do. The others may read and write up to LANES keys past the end of a list. */
#include <stdbool.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 16 };

/* The diagonals that a placement of some rows occupies, one bit each. */
typedef uint32_t Key;

typedef Key *Extend(const Key *keys, uint32_t length, Key queen, Key onward, Key *out);
typedef uint64_t Pairs(const Key *a, uint32_t a_length, const Key *b, uint32_t b_length);

/* Adds a queen to each placement that does not attack it, and forgets all diagonals but those in
 * `onward`. Writes the new placements at `out` and returns their end. */
static inline Key *extend_portable(const Key *keys, uint32_t length, Key queen, Key onward,
                                   Key *out) {
    for (uint32_t i = 0; i < length; i++) {
        Key key = keys[i];
        *out = (key | queen) & onward;
        out += !(key & queen);
    }
    return out;
}

/* Counts the pairs of placements, one from each list, that share no diagonal. */
static inline uint64_t pairs_portable(const Key *a, uint32_t a_length, const Key *b,
                                      uint32_t b_length) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < a_length; i++)
        for (uint32_t j = 0; j < b_length; j++) count += !(a[i] & b[j]);
    return count;
}

#if defined(__x86_64__)
#define X86_PATHS
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx2,bmi,bmi2,popcnt")))

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void) { return has_avx2() && __builtin_cpu_supports("avx512f"); }

/* AVX2 cannot compress a vector: for each set of lanes, the shuffle that brings them first. */
static _Alignas(32) uint32_t packing[256][8];

static void prepare_avx2(void) {
    for (int lanes = 0; lanes < 256; lanes++)
        for (int lane = 0, next = 0; lane < 8; lane++)
            if (lanes >> lane & 1) packing[lanes][next++] = lane;
}

AVX2 static inline __m256i apart_avx2(__m256i a, Key b) {
    return _mm256_cmpeq_epi32(a & _mm256_set1_epi32(b), _mm256_setzero_si256());
}

AVX2 static inline Key *extend_avx2(const Key *keys, uint32_t length, Key queen, Key onward,
                                    Key *out) {
    for (int left = length;; keys += 16) {
        uint32_t real = _bzhi_u32(0xFFFF, left < 16 ? left : 16);
        for (int i = 0; i < 16; i += 8) {
        __m256i old = _mm256_loadu_si256((const __m256i *)(keys + i));
        uint32_t safe = _mm256_movemask_ps((__m256)apart_avx2(old, queen)) & real >> i;
        __m256i new = (old | _mm256_set1_epi32(queen)) & _mm256_set1_epi32(onward);
        __m256i order = _mm256_load_si256((const __m256i *)packing[safe]);
        _mm256_storeu_si256((__m256i *)out, _mm256_permutevar8x32_epi32(new, order));
        out += __builtin_popcount(safe);
        }
        if ((left -= 16) <= 0) return out;
    }
}

AVX2 static inline uint64_t pairs_avx2(const Key *a, uint32_t a_length, const Key *b,
                                       uint32_t b_length) {
    __m256i total = _mm256_setzero_si256(), lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    for (uint32_t i = 0; i < a_length; i += 8) {
        __m256i keys = _mm256_loadu_si256((const __m256i *)(a + i)), count = _mm256_setzero_si256();
        for (uint32_t j = 0; j < b_length; j++)
            count = _mm256_sub_epi32(count, apart_avx2(keys, b[j]));
        __m256i real = _mm256_cmpgt_epi32(_mm256_set1_epi32(a_length - i), lane);
        total = _mm256_add_epi32(total, count & real);
    }
    uint32_t lanes[8], sum = 0;
    _mm256_storeu_si256((__m256i *)lanes, total);
    for (int i = 0; i < 8; i++) sum += lanes[i];
    return sum;
}

AVX512 static inline __mmask16 first_lanes(int count) {
    return _bzhi_u32(0xFFFF, count < 16 ? count : 16);
}

AVX512 static inline Key *extend_avx512(const Key *keys, uint32_t length, Key queen, Key onward,
                                        Key *out) {
    __m512i queens = _mm512_set1_epi32(queen);
    for (int left = length;; keys += 16) {
        __m512i old = _mm512_loadu_si512(keys);
        __mmask16 safe = _mm512_mask_testn_epi32_mask(first_lanes(left), old, queens);
        __m512i new = (old | queens) & _mm512_set1_epi32(onward);
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(new, safe, new));
        out += __builtin_popcount(safe);
        if ((left -= 16) <= 0) return out;
    }
}

AVX512 static inline uint64_t pairs_avx512(const Key *a, uint32_t a_length, const Key *b,
                                           uint32_t b_length) {
    __m512i total = _mm512_setzero_si512(), one = _mm512_set1_epi32(1);
    for (uint32_t i = 0; i < a_length; i += 16) {
        __m512i keys = _mm512_loadu_si512(a + i), count = _mm512_setzero_si512();
        for (uint32_t j = 0; j < b_length; j++) {
            __mmask16 apart = _mm512_testn_epi32_mask(keys, _mm512_set1_epi32(b[j]));
            count = _mm512_mask_add_epi32(count, apart, count, one);
        }
        total = _mm512_mask_add_epi32(total, first_lanes(a_length - i), total, count);
    }
    return _mm512_reduce_add_epi32(total);
}
#endif
