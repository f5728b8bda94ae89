/* The two inner loops of colours.h, once for each instruction set. The portable ones say what
 * they all do. The others may read and write up to LANES placements past the end of a list. */
#include "common.h"

/* The columns of up to eight queens, a hexadecimal digit each, the first row's lowest. */
typedef uint32_t Placement;

/* The placements that use one set of columns. */
typedef struct {
    const Placement *placements;
    uint32_t length;
    uint16_t rank;  /* the set's place in the table of counts */
    uint8_t weight; /* of its solutions */
} Group;

typedef struct {
    uint32_t at[LANES];
} Lanes;
#define EACH_LANE for (int lane = 0; lane < LANES; lane++)

/* A table has an entry for each two digits. The five spare ones shift the next table, so that the
 * entries in use spread over the whole cache. */
enum { TABLE_ENTRIES = 256 + 5 };

/* Adds `queen` to each placement that has no digit in common with either of her diagonals, `up`
 * and `down`. Writes the new placements at `out` and returns their end. */
typedef Placement *Append(const Placement *old, size_t length, Placement up, Placement down,
                          Placement queen, Placement *out);

/* For each placement, takes one entry from each of `count` tables, and adds to its group's `sums`
 * how many bits they all have, lane by lane. Both arrays are aligned to their elements' size. */
typedef void Sift(const Lanes *tables, int count, const Group *groups, int group_count,
                  Lanes *sums);

/* Not 0 if the two have the same digit somewhere: only a digit of 0 borrows from a subtraction. */
#define SHARE_DIGIT(a, b) ((((a) ^ (b)) - 0x11111111u) & ~((a) ^ (b)) & 0x88888888u)
#define CLASH(placement, up, down) (SHARE_DIGIT(placement, up) | SHARE_DIGIT(placement, down))

/* Entries are 64 bytes long, so one shift and one mask give the offset. */
INLINE const Lanes *entry(const Lanes *tables, int t, Placement placement) {
    uint32_t offset = (t ? placement >> (8 * t - 6) : placement << 6) & 0xFF << 6;
    return (const Lanes *)((const char *)(tables + t * TABLE_ENTRIES) + offset);
}

/* Bits are first added up byte by byte, and a byte holds 8 from each of this many placements. */
enum { BYTE_TURNS = 31 };

INLINE Placement *append_portable(const Placement *old, size_t length, Placement up,
                                  Placement down, Placement queen, Placement *out) {
    for (size_t i = 0; i < length; i++) {
        Placement placement = old[i];
        *out = placement | queen;
        out += !CLASH(placement, up, down);
    }
    return out;
}

/* Four lanes, which is what SSE2 and NEON take. MSVC has no such type, and takes one at a time. */
#ifdef __GNUC__
typedef uint32_t Narrow __attribute__((vector_size(16), may_alias));
#else
typedef uint32_t Narrow;
#endif

INLINE void sift_portable(const Lanes *tables, int count, const Group *groups, int group_count,
                          Lanes *sums) {
    enum { PARTS = sizeof(Lanes) / sizeof(Narrow) };
    for (int g = 0; g < group_count; g++)
        for (const Placement *p = groups[g].placements, *end = p + groups[g].length; p < end;) {
            Narrow bytes[PARTS] = {0};
            for (const Placement *pause = p + LESSER(end - p, BYTE_TURNS); p < pause; p++)
                for (int i = 0; i < PARTS; i++) {
                    Narrow x = ((const Narrow *)entry(tables, 0, *p))[i];
                    for (int t = 1; t < count; t++) x &= ((const Narrow *)entry(tables, t, *p))[i];
                    x -= x >> 1 & 0x55555555;
                    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
                    bytes[i] += (x + (x >> 4)) & 0x0F0F0F0F;
                }
            for (int i = 0; i < PARTS; i++) {
                Narrow halves = (bytes[i] & 0x00FF00FF) + (bytes[i] >> 8 & 0x00FF00FF);
                ((Narrow *)(sums + g))[i] += (halves & 0xFFFF) + (halves >> 16);
            }
        }
}

#ifdef X86_PATHS
#define AVX512_POPCOUNT __attribute__((target("avx512f,avx512vpopcntdq,avx2,bmi,bmi2,popcnt")))

AVX2 INLINE Placement *append_avx2(const Placement *old, size_t length, Placement up,
                                   Placement down, Placement queen, Placement *out) {
    for (int left = length;; old += 16) {
        uint32_t real = _bzhi_u32(0xFFFF, LESSER(left, 16));
        for (int i = 0; i < 16; i += 8) {
            __v8su eight = (__v8su)_mm256_loadu_si256((const __m256i *)(old + i));
            uint32_t safe = _mm256_movemask_ps((__m256)(CLASH(eight, up, down) == 0)) & real >> i;
            __m256i order = _mm256_load_si256((const __m256i *)packing[safe]);
            __m256i new = _mm256_permutevar8x32_epi32((__m256i)(eight | queen), order);
            _mm256_storeu_si256((__m256i *)out, new);
            out += popcount(safe);
        }
        if ((left -= 16) <= 0) return out;
    }
}

/* How many bits each byte has, by looking up its two digits (Muła, Kurz and Lemire, 2018). */
AVX2 INLINE __m256i byte_counts_avx2(__m256i x) {
    __m128i of_digit = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    __m256i counts = _mm256_broadcastsi128_si256(of_digit), low = _mm256_set1_epi8(15);
    return _mm256_add_epi8(_mm256_shuffle_epi8(counts, x & low),
                           _mm256_shuffle_epi8(counts, _mm256_srli_epi16(x, 4) & low));
}

AVX2 INLINE void sift_avx2(const Lanes *tables, int count, const Group *groups, int group_count,
                           Lanes *sums) {
    for (int g = 0; g < group_count; g++)
        for (const Placement *p = groups[g].placements, *end = p + groups[g].length; p < end;) {
            __m256i bytes[2] = {0};
            for (const Placement *pause = p + LESSER(end - p, BYTE_TURNS); p < pause; p++)
                for (int i = 0; i < 2; i++) {
                    __m256i x = ((const __m256i *)entry(tables, 0, *p))[i];
                    for (int t = 1; t < count; t++) x &= ((const __m256i *)entry(tables, t, *p))[i];
                    bytes[i] = _mm256_add_epi8(bytes[i], byte_counts_avx2(x));
                }
            for (int i = 0; i < 2; i++) {
                __m256i halves = _mm256_maddubs_epi16(bytes[i], _mm256_set1_epi8(1));
                __m256i *sum = (__m256i *)(sums + g) + i;
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(halves, _mm256_set1_epi16(1)));
            }
        }
}

AVX512 INLINE Placement *append_avx512(const Placement *old, size_t length, Placement up,
                                       Placement down, Placement queen, Placement *out) {
    for (int left = length;; old += 16) {
        __v16su sixteen = (__v16su)_mm512_loadu_si512(old);
        __m512i clash = (__m512i)CLASH(sixteen, up, down), new = (__m512i)(sixteen | queen);
        __mmask16 real = _bzhi_u32(0xFFFF, LESSER(left, 16));
        __mmask16 safe = _mm512_mask_testn_epi32_mask(real, clash, clash);
        _mm512_storeu_si512(out, _mm512_mask_compress_epi32(new, safe, new));
        out += popcount(safe);
        if ((left -= 16) <= 0) return out;
    }
}

AVX512_POPCOUNT INLINE void sift_avx512(const Lanes *tables, int count, const Group *groups,
                                        int group_count, Lanes *sums) {
    for (int g = 0; g < group_count; g++) {
        __m512i sum = _mm512_load_si512(sums + g);
#pragma GCC unroll 4
        for (const Placement *p = groups[g].placements, *end = p + groups[g].length; p < end; p++) {
            __m512i x = _mm512_load_si512(entry(tables, 0, *p));
            for (int t = 1; t < count; t++) x &= _mm512_load_si512(entry(tables, t, *p));
            sum = _mm512_add_epi32(sum, _mm512_popcnt_epi32(x));
        }
        _mm512_store_si512(sums + g, sum);
    }
}
#endif
