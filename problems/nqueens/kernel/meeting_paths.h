/* The two inner loops of meeting.h, once for each instruction set. The portable ones say what
 * they all do. The others may read and write up to LANES keys past the end of a list. */
#include "common.h"

/* The diagonals that a placement of some rows occupies, one bit each. */
typedef uint32_t Key;

/* Adds a queen to each placement that has none of the diagonals `behind` her. Of a key, `through`
 * stays and `ahead` is added. Writes the new placements at `out` and returns their end. */
typedef Key *Extend(const Key *keys, size_t length, Key behind, Key through, Key ahead, Key *out);

/* Counts the pairs of placements, one from each list, that share no diagonal. The longer list
 * is `a`. Lists are short enough for the count to fit. */
typedef uint32_t Pairs(Key *a, size_t a_length, Key *b, size_t b_length);

static inline Key *extend_portable(const Key *keys, size_t length, Key behind, Key through,
                                   Key ahead, Key *out) {
    for (size_t i = 0; i < length; i++) {
        Key key = keys[i];
        *out = (key & through) | ahead;
        out += !(key & behind);
    }
    return out;
}

/* Pads a list with empty keys, which clash with nothing, so that loops can take whole blocks. */
INLINE void pad(Key *keys, size_t length) { memset(keys + length, 0, LANES * sizeof(Key)); }

/* Compilers turn the innermost loop into SSE2 or NEON. */
static inline uint32_t pairs_portable(Key *a, size_t a_length, Key *b, size_t b_length) {
    pad(a, a_length), pad(b, b_length);
    size_t a_padded = (a_length + 3) & ~(size_t)3, b_padded = (b_length + 3) & ~(size_t)3;
    uint32_t apart = 0;
    for (const Key *four = b; four < b + b_padded; four += 4)
        for (size_t i = 0; i < a_padded; i++)
            apart += !(a[i] & four[0]) + !(a[i] & four[1]) + !(a[i] & four[2]) + !(a[i] & four[3]);
    return apart - (a_padded * b_padded - a_length * b_length);
}

#ifdef X86_PATHS
AVX2 static inline __m256i apart_avx2(__m256i a, Key b) {
    return _mm256_cmpeq_epi32(a & _mm256_set1_epi32(b), _mm256_setzero_si256());
}

AVX2 static inline Key *extend_avx2(const Key *keys, size_t length, Key behind, Key through,
                                    Key ahead, Key *out) {
    /* Most lists are short. Two vectors a turn make the loop's end easier to predict. */
    for (int left = length;; keys += 16) {
        uint32_t real = _bzhi_u32(0xFFFF, left < 16 ? left : 16);
        for (int i = 0; i < 16; i += 8) {
            __m256i old = _mm256_loadu_si256((const __m256i *)(keys + i));
            uint32_t safe = _mm256_movemask_ps((__m256)apart_avx2(old, behind)) & real >> i;
            __m256i new = (old & _mm256_set1_epi32(through)) | _mm256_set1_epi32(ahead);
            __m256i order = _mm256_load_si256((const __m256i *)packing[safe]);
            _mm256_storeu_si256((__m256i *)out, _mm256_permutevar8x32_epi32(new, order));
            out += popcount(safe);
        }
        if ((left -= 16) <= 0) return out;
    }
}

AVX2 static inline uint32_t pairs_avx2(Key *a, size_t a_length, Key *b, size_t b_length) {
    pad(a, a_length), pad(b, b_length);
    size_t a_padded = (a_length + 7) & ~(size_t)7, b_padded = (b_length + 3) & ~(size_t)3;
    __m256i apart = _mm256_setzero_si256();
    for (const Key *four = b; four < b + b_padded; four += 4)
        for (size_t i = 0; i < a_padded; i += 8) {
            __m256i keys = _mm256_loadu_si256((const __m256i *)(a + i));
            for (int k = 0; k < 4; k++) apart = _mm256_sub_epi32(apart, apart_avx2(keys, four[k]));
        }
    uint32_t total = 0;
    for (int lane = 0; lane < 8; lane++) total += ((__v8su)apart)[lane];
    return total - (a_padded * b_padded - a_length * b_length);
}

AVX512 static inline Key *extend_avx512(const Key *keys, size_t length, Key behind, Key through,
                                        Key ahead, Key *out) {
    for (int left = length;; keys += 16) {
        __mmask16 real = _bzhi_u32(0xFFFF, left < 16 ? left : 16);
        __m512i old = _mm512_loadu_si512(keys);
        __mmask16 safe = _mm512_mask_testn_epi32_mask(real, old, _mm512_set1_epi32(behind));
        __m512i new = (old & _mm512_set1_epi32(through)) | _mm512_set1_epi32(ahead);
        /* Compressing in a register: straight to memory is very slow on some CPUs. */
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(new, safe, new));
        out += popcount(safe);
        if ((left -= 16) <= 0) return out;
    }
}

AVX512 static inline uint32_t pairs_avx512(Key *a, size_t a_length, Key *b, size_t b_length) {
    pad(a, a_length), pad(b, b_length);
    __m512i clashes[4] = {{0}}, one = _mm512_set1_epi32(1);
    for (const Key *four = b; four < b + b_length; four += 4)
        for (size_t i = 0; i < a_length; i += 16) {
            __m512i keys = _mm512_loadu_si512(a + i);
            for (int k = 0; k < 4; k++) {
                __mmask16 clash = _mm512_test_epi32_mask(keys, _mm512_set1_epi32(four[k]));
                clashes[k] = _mm512_mask_add_epi32(clashes[k], clash, clashes[k], one);
            }
        }
    for (int k = 1; k < 4; k++) clashes[0] = _mm512_add_epi32(clashes[0], clashes[k]);
    return a_length * b_length - _mm512_reduce_add_epi32(clashes[0]);
}
#endif
