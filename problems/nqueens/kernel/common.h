/* What both ways of counting use: boards, sets as bits, and the instruction sets. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __GNUC__ /* Clang too */
#define INLINE static inline __attribute__((always_inline))
#define lowest_bit __builtin_ctz
#define popcount __builtin_popcount
#else /* MSVC, which gets only the portable path */
#include <intrin.h>
#define INLINE static __forceinline

INLINE int lowest_bit(uint32_t mask) {
    unsigned long bit;
    _BitScanForward(&bit, mask);
    return (int)bit;
}

/* MSVC's own __popcnt is an instruction that not every CPU has. */
INLINE int popcount(uint32_t mask) {
    int count = 0;
    for (; mask; mask &= mask - 1) count++;
    return count;
}
#endif

enum {
    MAX_N = 32, /* a row is a 32-bit mask */
    LANES = 16, /* the 32-bit numbers in the widest vector */
};

typedef struct {
    int n;
    uint32_t open;           /* the rows without a queen */
    uint32_t allowed[MAX_N]; /* for each open row, the columns that no queen attacks */
} Board;

typedef struct {
    uint32_t start, length;
} Span;

/* A count of 128 bits, which hold even 32!. */
typedef struct {
    uint64_t low, high;
} Total;

static void add(Total *total, uint64_t count) {
    total->low += count;
    total->high += total->low < count;
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define EACH_BIT(bit, mask) \
    for (uint32_t rest_ = (mask), bit; rest_ && (bit = lowest_bit(rest_), 1); rest_ &= rest_ - 1)

/* The next larger set with as many members (Gosper's hack). The empty set has none. */
INLINE uint32_t next_set(uint32_t set) {
    if (!set) return UINT32_MAX;
    uint32_t carried = set + (set & (0 - set));
    return carried | (set ^ carried) >> 2 >> lowest_bit(set);
}

#if defined(__GNUC__) && defined(__x86_64__)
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
#endif
