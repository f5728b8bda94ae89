"""Pseudo-costs: by how much rounding a column has raised the linear program's bound in the past
(Benichou and others, 1971)."""

from typing import Final, final

from mypy_extensions import i64

from csp.relaxation.algebra import LpColumn
from csp.tuning import TUNING


@final
class Mean:
    def __init__(self) -> None:
        self.total = 0.0
        self.count = 0.0

    def add(self, value: float) -> None:
        self.total += value
        self.count += 1

    def or_else(self, guess: float) -> float:
        return self.total / self.count if self.count else guess


@final
class Rounding:
    """A choice on a column, and the linear program's solution before it."""

    def __init__(self, column: LpColumn, value: float) -> None:
        self.column: Final = column
        self.point: Final = column.point
        self.value: Final = value
        self.seen: i64 = 0  # the last side whose cost was noted: -1 or 1


@final
class PseudoCosts:
    def __init__(self) -> None:
        self.down: Final[dict[LpColumn, Mean]] = {}
        self.up: Final[dict[LpColumn, Mean]] = {}
        self.all_down: Final = Mean()
        self.all_up: Final = Mean()
        self.roundings: Final[dict[int, Rounding]] = {}  # by depth
        self.reliable: Final = float(TUNING.branching.reliable)
        self.integer_score: Final = TUNING.branching.integer_score

    def note_rise(self, depth: i64, value: float) -> None:
        """Learn from the bound `value` at a depth what the rounding that led there has cost.
        After a backjump, the other side of a choice is found at that choice's own depth."""
        for rounding in (self.roundings.get(depth), self.roundings.get(depth - 1)):
            if rounding is None:
                continue
            column, fraction = rounding.column, rounding.point % 1
            side = i64(float(column.least()) > rounding.point) - i64(
                float(column.most()) < rounding.point
            )
            if side and side != rounding.seen:
                rounding.seen = side
                distance = 1 - fraction if side > 0 else fraction
                self.learn(column, side > 0, max(value - rounding.value, 0.0) / distance)
                break
        self.roundings.pop(depth, None)

    def learn(self, column: LpColumn, is_up: bool, rise: float) -> None:
        (self.up if is_up else self.down).setdefault(column, Mean()).add(rise)
        (self.all_up if is_up else self.all_down).add(rise)

    def is_reliable(self, column: LpColumn) -> bool:
        down, up = self.down.get(column), self.up.get(column)
        return down is not None and up is not None and min(down.count, up.count) >= self.reliable

    def score(self, column: LpColumn) -> float:
        usual_down, usual_up = self.all_down.or_else(1.0), self.all_up.or_else(1.0)
        down, up, fraction = self.down.get(column), self.up.get(column), column.point % 1
        fall = fraction * (usual_down if down is None else down.or_else(0.0))
        rise = (1 - fraction) * (usual_up if up is None else up.or_else(0.0))
        return self.product(column, fall, rise)

    def product(self, column: LpColumn, fall: float, rise: float) -> float:
        """The score of a column that adds so much to the bound when it falls and when it rises."""
        least = 1e-4 * (self.all_down.or_else(1.0) + self.all_up.or_else(1.0)) + 1e-12
        # Rounding a quantity seldom settles as much as a Boolean does.
        return (
            max(fall, least) * max(rise, least) * (self.integer_score if column.high > 1 else 1.0)
        )
