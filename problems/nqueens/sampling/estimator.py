"""Estimates the number of boards by sequential importance sampling, with a 99% interval."""

import math
from dataclasses import dataclass
from decimal import MAX_EMAX, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from fractions import Fraction
from typing import SupportsIndex

import csp
from csp._override import override
from problems.deadline import Deadline
from problems.nqueens.arguments import whole_number
from problems.nqueens.position import Position, Squares
from problems.nqueens.sampling.free_squares import FreeSquares
from problems.nqueens.sampling.guided_draws import GuidedDraws
from problems.nqueens.sampling.ranking import MOST_RANKED, Ranking
from problems.nqueens.sampling.seeds import settle_seed

# The most open rows. Up to here a draw takes under a second.
MOST_ESTIMATED = 1000 if csp.COMPILED else 200
# A position with at most this many boards, by Bregman's bound, is counted exactly. That includes an
# empty board of 10.
COUNTED_EXACTLY = 4_000_000
SECONDS = 10.0
NORMAL_99 = 2.576
SKEW = 10  # widens the interval while draws are few; chosen by its coverage of known counts
FEWEST_EFFECTIVE = 20  # with fewer effective draws, their variance cannot be trusted


@dataclass(frozen=True)
class Estimate:
    """The true count is between `low` and `high` at 99% confidence; if they are equal, it is
    proved. A `count` of 0 under a larger `high` says only that no board was found.

    Passing `seed` and `draws` back to `estimate` repeats the run.
    """

    count: int
    low: int
    high: int
    seed: int
    draws: int

    @override
    def __str__(self) -> str:
        if self.low == self.high:
            return f"exactly {self.count}"
        high = _short(self.high, ROUND_CEILING)
        if not self.count:
            return f"no board was found, and none was proved impossible; there are at most {high}"
        count, low = _short(self.count, ROUND_HALF_EVEN), _short(self.low, ROUND_FLOOR)
        return f"about {count}, and from {low} to {high} at 99% confidence"


def estimate(
    n: SupportsIndex,
    *,
    seed: SupportsIndex | None = None,
    time_limit: float | None = None,
    draws: SupportsIndex | None = None,
    placed: Squares = (),
    blocked: Squares = (),
) -> Estimate:
    """Estimate the number of boards, for up to 1,000 open rows: `.count`, `.low` and `.high`.

    It draws for `time_limit` seconds or `draws` times, whichever ends first; with neither, for
    10 seconds. A small or crowded position is counted exactly instead.
    """
    deadline = Deadline(SECONDS if time_limit is None and draws is None else time_limit)
    position, seed = Position(n, placed, blocked), settle_seed(seed)
    most_draws = math.inf if draws is None else whole_number(draws, "draws")
    if position.is_hopeless():
        return Estimate(0, 0, 0, seed, 0)
    if position.n - len(position.placed) > MOST_ESTIMATED:
        raise ValueError(
            f"n must be at most {MOST_ESTIMATED:,} for estimating"
            f"{'' if csp.COMPILED else ' uncompiled'}, placed queens aside, not {position.n:,}"
        )
    free = FreeSquares(position)
    most = free.most_boards()
    if not most or (most <= COUNTED_EXACTLY and len(free.rows) <= MOST_RANKED):
        exact = most and Ranking(position, free, None).total
        return Estimate(exact, exact, exact, seed, 0)

    guided = GuidedDraws(free.rows, free.columns, free.by_row, seed)
    done = total = squares = 0
    while done < most_draws and not (done and deadline.has_passed()):  # this loop sees Ctrl-C
        weight = guided.draw()
        done, total, squares = done + 1, total + weight, squares + weight * weight
    return Estimate(*_interval(done, total, squares, most), seed, done)


def _interval(draws: int, total: int, squares: int, most: int) -> tuple[int, int, int]:
    """The count and its limits, from the sum of the draws' weights and of their squares."""
    if not total:
        return 0, 0, most
    mean = Fraction(total, draws)
    effective = total * total / squares  # so many equal weights would be as informative
    if effective < FEWEST_EFFECTIVE:
        low, high = mean / 100, Fraction(most)  # Markov's inequality holds whatever the skew
    else:
        relative_error = math.sqrt(max(1 / effective - 1 / draws, 0))
        ratio = Fraction(math.exp(NORMAL_99 * relative_error + SKEW / effective))
        low, high = mean / ratio, mean * ratio
    # A board was found. The limits stay apart, unless `most` proves that it is the only one.
    highest = min(max(math.ceil(high), 2), most)
    lowest = max(min(math.floor(low), highest - 1), 1)
    return min(max(round(mean), 1), most), lowest, highest


def _short(number: int, rounding: str) -> str:
    if number < 1_000_000:
        return str(number)
    return f"{Context(5, rounding, Emax=MAX_EMAX).create_decimal(number):e}".replace("+", "")
