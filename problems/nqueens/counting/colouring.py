"""Cuts the counting of an empty board into units, by which rows have their queen on white.

The even rows, the odd rows, the even columns and the odd columns are each numbered from 0, and a
set of them is a mask. A square is white if its row and its column have the same parity.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from problems.nqueens.counting.splitting import Rows

Weights = tuple[bytes, bytes]  # for each set of even, and of odd, columns with a white queen
MOST_WEIGHT = 4


class Colouring(NamedTuple):
    """All that follows from which even rows are white."""

    odd_sets: list[tuple[int, int]]  # each set of white odd rows that is counted, and its weight
    weights: Weights


def even_sets(n: int) -> list[int]:
    """The sets of white even rows that, weighted, stand for all solutions."""
    sets = []
    for even in range(1 << (n + 1) // 2):
        white = even.bit_count() + _white_odd_rows(n, even)
        if _weight(n, even) and _has_room(n, max(white, n - white)):
            sets.append(even)
    return sets


@lru_cache(maxsize=64)
def colouring(n: int, even: int) -> Colouring:
    """Use the board's eight symmetries: of two cases that one of them swaps, count one twice.

    Transposing swaps the white rows with the white columns, so the rows' shape is taken to be no
    greater than that of the columns. For even n, turning the board swaps the even rows with the odd
    ones, so their shape is taken to be the least of all four sets.

    Checkpoints hold sums with these weights: other weights would need another fingerprint.
    """
    shapes = _shapes(n)
    by_shape = bytes(_times(shapes[even], shape) for shape in shapes)
    if n % 2:  # the columns mirror as the rows do, and no symmetry moves odd to even
        mirrored = bytes(weight * _weight(n, each) for each, weight in enumerate(by_shape))
        weights = mirrored, bytes([MOST_WEIGHT]) * (1 << n // 2)
    else:
        weights = by_shape, by_shape
    size, weight = _white_odd_rows(n, even), _weight(n, even)
    odd_sets = [
        (odd, weight if n % 2 else weight * by_shape[odd])
        for odd in range(1 << n // 2)
        if odd.bit_count() == size and weights[1][odd]
    ]
    return Colouring(odd_sets, weights)


def coloured_rows(n: int, even: int, odd: int) -> Rows:
    """The board on which those rows have only their white squares, and the others their black."""
    on_even, on_odd = (int(pattern * n, 2) & (1 << n) - 1 for pattern in ("01", "10"))
    rows = [0] * n
    rows[::2] = [on_even if even >> i & 1 else on_odd for i in range((n + 1) // 2)]
    rows[1::2] = [on_odd if odd >> i & 1 else on_even for i in range(n // 2)]
    return tuple(rows)


def _white_odd_rows(n: int, even: int) -> int:
    """The number of white odd rows. It follows from the white even rows, since those and the black
    odd rows must fill the even columns.
    """
    return even.bit_count() - n % 2


def _times(own: int, image: int) -> int:
    """How often to count a case, given its image: twice for the lesser, once if they are equal."""
    return (own <= image) + (own < image)


def _weight(n: int, even: int) -> int:
    """How often to count a set of white even rows, given that its mirror image counts the same.

    For even n a mirror swaps the colours. For odd n it reverses the even rows.
    """
    width = (n + 1) // 2
    return _times(even, _reversed(even, width) if n % 2 else even ^ (1 << width) - 1)


@cache
def _shapes(n: int) -> list[int]:
    """For each set, its shape: the least of its images in the mirrors, which they all share."""
    width = (n + 1) // 2
    swaps = [0] if n % 2 else [0, (1 << width) - 1]
    return [
        min(image ^ swap for image in (each, _reversed(each, width)) for swap in swaps)
        for each in range(1 << width)
    ]


def _reversed(mask: int, width: int) -> int:
    return int(f"{mask:0{width}b}"[::-1], 2)


@cache
def _has_room(n: int, queens: int) -> bool:
    """False if so many queens cannot stand on one colour.

    Measured from the centre, a queen at (x, y) is on the diagonals x + y and x - y, whose squares
    add up to 2x² + 2y². The queens need different diagonals, which makes that sum large, while even
    the outermost rows and columns keep it small. Lengths here are in half squares.
    """
    outermost = sorted((2 * line + 1 - n) ** 2 for line in range(n))[max(n - queens, 0) :]
    innermost = [(2 * (2 * i + 1 - queens)) ** 2 for i in range(queens)]
    return sum(innermost) <= 2 * sum(outermost)
