"""Bitset words and sorted arrays.

Words stay below 2**62, where compiled and interpreted integers agree.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

WORD: Final[i64] = 62
ONE: Final[i64] = 1
FULL: Final[i64] = (1 << 62) - 1

# Powers of two leave different remainders by 67, so a remainder names a position.
POSITIONS: Final = bytes({pow(2, k, 67): k for k in range(63)}.get(r, 0) for r in range(67))


def lowest(word: i64) -> i64:
    """The position of the lowest set bit."""
    return POSITIONS[(word & -word) % 67]


def highest(word: i64) -> i64:
    """The position of the highest set bit."""
    number: int = word  # `int(word)` would allocate
    length: i64 = number.bit_length()
    return length - 1


def popcount(word: i64) -> i64:
    word -= (word >> 1) & 0x1555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    word += word >> 8
    word += word >> 16
    return (word + (word >> 32)) & 0x7F


def shifted(word: i64, places: i64) -> i64:
    """The word moved up by `places`, which may be negative. Bits that leave it are lost."""
    if places >= WORD or places <= -WORD:
        return 0
    return word >> -places if places < 0 else (word & (FULL >> places)) << places


def between(low: i64, high: i64) -> i64:
    """The word with the bits from `low` to `high`, as far as it has them."""
    low, high = max(low, 0), min(high, WORD - 1)
    return (FULL >> (WORD - 1 - high + low)) << low if low <= high else i64(0)


def first_from(ascending: vec[i64], value: i64) -> i64:
    """The place of the first number that is at least `value`, by binary search."""
    first: i64 = 0
    end: i64 = len(ascending)
    while first < end:
        middle = (first + end) >> 1
        if ascending[middle] < value:
            first = middle + 1
        else:
            end = middle
    return first
