"""Chooses among kinds of move, favouring those that have lately been kept for little work."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp.tuning import TUNING


@final
class Wheel:
    """A roulette wheel. Each success of a kind takes over one of its pockets. A kind that takes
    more work than usual is sometimes passed over."""

    def __init__(self, kinds: int) -> None:
        self.kinds: Final[i64] = kinds
        self.pockets: Final = vec[i64]([each % kinds for each in range(TUNING.sequences.pockets)])
        self.exploring: Final = TUNING.sequences.exploring
        self.tolerance: Final = TUNING.sequences.tolerance
        self.costs: Final = vec[float]([0.0] * kinds)  # the usual work of each kind,
        self.usual = 0.0  # and of any
        self.last: i64 = 0
        self.began: i64 = 0
        self.successes: i64 = 0

    def spin(self, random: Random, work: i64) -> i64:
        """`work` is all that has been done so far; with 0, the kinds count as equally costly."""
        spent = min(float(work - self.began), 20 * self.usual + 100)  # others may have come between
        self.began = work
        self.costs[self.last] += 0.05 * (spent - self.costs[self.last])
        self.usual += 0.005 * (spent - self.usual)
        while True:
            if random.random() < self.exploring:
                self.last = random.randrange(self.kinds)
            else:
                self.last = self.pockets[random.randrange(len(self.pockets))]
            if self.costs[self.last] * random.random() <= self.tolerance * self.usual:
                return self.last

    def reward(self) -> None:
        self.successes += 1
        self.pockets[self.successes % len(self.pockets)] = self.last
