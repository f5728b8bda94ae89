"""Decides which checkers get a table, and how much work they may spend on arc consistency."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from csp.engine.bits import popcount
from csp.engine.holes import Holes
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event
from csp.engine.store import Store
from csp.engine.trail import Change
from csp.propagators.checking.checker import Checker
from csp.propagators.checking.table import AnswerTable, Axis
from csp.tuning import TUNING


@final
class Budget:
    """Hands out memory and credit in proportion to the work that the search has done, each time
    that this has doubled. So a short search does forward checking and pays for nothing else.

    Arc consistency asks about combinations that the other rules would never let the search reach.
    Only a function that `is_quick` on any values gets credit for it.
    """

    def __init__(self, store: Store, is_quick: Callable[[object], bool]) -> None:
        self.store: Final = store
        self.is_quick: Final = is_quick
        self.checkers: Final[list[Checker]] = []
        self.creditors: Final[list[Checker]] = []
        self.axes: Final[dict[IntVar, Axis]] = {}
        self.bytes: i64 = 0  # of all tables
        self.next_review: i64 = TUNING.predicates.first_review
        self.refutation_worth: Final[i64] = TUNING.predicates.refutation_worth
        self.values_per_failure: Final[i64] = TUNING.predicates.values_per_failure

    def review(self) -> None:
        tuning, work = TUNING.predicates, int(self.store.work())
        self.next_review = 2 * work
        self.make_tables(min(tuning.bytes_per_work * work, tuning.most_bytes))
        grant = int(tuning.look_ahead_fraction * work / max(len(self.creditors), 1))
        for checker in self.creditors:
            self.store.spend(10)
            checker.credit += grant
            if checker.credit > 0:
                checker.set_looking_ahead(True)
                self.store.wake(checker._engine_slot)

    def make_tables(self, most_bytes: int) -> None:
        waiting = [
            each
            for each in self.checkers
            if each.table is None and len(each.variables) > 1 and not each.has_huge_domain
        ]
        if not waiting:
            return
        changes = self.changes_since_root()
        largest: int = TUNING.predicates.largest_table
        for checker in waiting:
            cells, other_bytes = 1, 0
            for x in checker.variables:
                self.store.spend(10)
                size = _size_before(x, changes.get(x.index, []))
                cells = min(cells * size, largest + 1)
                other_bytes += 8 * size * len(checker.variables)
            if cells <= largest and self.bytes + cells + other_bytes <= most_bytes:
                self.bytes += cells + other_bytes
                axes = [self.axis(x, changes.get(x.index, [])) for x in checker.variables]
                checker.table = AnswerTable(checker.meaning, axes)
                is_required = checker._engine_slot.condition is None
                if is_required and self.is_quick(checker.meaning.function):
                    self.creditors.append(checker)

    def axis(self, x: IntVar, changes: list[Change]) -> Axis:
        if x not in self.axes:
            self.axes[x] = axis = Axis(_values_before(x, changes))
            self.bytes += 8 * (len(axis.values) + len(axis.ranks))
            self.store.spend(len(axis.values))
        return self.axes[x]

    def changes_since_root(self) -> dict[int, list[Change]]:
        """By variable. A table serves the whole search, so it covers the domains of the root."""
        trail = self.store.trail
        changes: dict[int, list[Change]] = {}
        for position in range(trail.root_end(), trail.size):
            change = trail.changes[position]
            changes.setdefault(change.var, []).append(change)
        return changes


def _size_before(x: IntVar, changes: list[Change]) -> int:
    """How many values `x` had before its latest changes, at most."""
    if not changes:
        return x.size()
    first = changes[0]
    if x.bits:
        return popcount(first.old_bits)
    return (x.holes or Holes()).count(first.old_min, first.old_max) + len(changes)


def _values_before(x: IntVar, changes: list[Change]) -> list[int]:
    """The values that `x` had before its latest changes, ascending."""
    if not changes:
        return x.values()
    first = changes[0]
    if x.bits:
        return [x.base + bit for bit in range(x.top - x.base + 1) if first.old_bits >> bit & 1]
    values: list[int] = [change.value for change in changes if change.events == Event.HOLE]
    holes, value = x.holes or Holes(), first.old_min
    while value < first.old_max:
        values.append(value)
        value = holes.ceiling(value + 1, first.old_max)
    return sorted([*values, value])
