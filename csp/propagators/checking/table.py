"""A table of a function's answers, filled in as they are needed, and arc consistency on it."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from csp.engine.atom import Relation
from csp.engine.bits import first_from
from csp.engine.holes import DENSE_SPAN
from csp.engine.intvar import IntVar
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.checking.meaning import REJECTED, UNASKED, Meaning


@final
class Axis:
    """Numbers the values that a variable has at the root."""

    def __init__(self, ascending: list[int]) -> None:
        self.values: Final = vec[i64](ascending)
        self.low: Final[i64] = ascending[0]
        span = ascending[-1] - ascending[0] + 1
        self.ranks: Final = vec[i64]([0] * (span if span <= DENSE_SPAN else 0))
        if len(self.ranks):
            for rank, value in enumerate(ascending):
                self.ranks[value - self.low] = rank

    def rank(self, value: i64) -> i64:
        return self.ranks[value - self.low] if len(self.ranks) else first_from(self.values, value)


@final
class AnswerTable:
    """Has a cell for each assignment, so that the function is asked about it only once.

    A *support* of a value is an assignment with it that is still possible and is not rejected. The
    latest one is remembered, and tried first (residues; Lecoutre and Hemery, 2007).
    """

    def __init__(self, meaning: Meaning, axes: list[Axis]) -> None:
        self.meaning: Final = meaning
        self.variables: Final = meaning.variables
        self.codes: Final = meaning.codes
        self.axes: Final = vec[Axis](axes)
        self.strides: Final = vec[i64]([0] * len(axes))
        self.starts: Final = vec[i64]([0] * len(axes))  # of each variable's part of `supports`
        cells, length = 1, 0
        for place, axis in enumerate(axes):
            self.strides[place], self.starts[place] = cells, length
            cells *= len(axis.values)
            length += len(axis.values) * len(axes)
        self.answers: Final = vec[u8]([0] * cells)
        # For each value of each variable, the codes of its support; at first, no variable's.
        self.supports: Final = vec[i64]([min([axis.low for axis in axes]) - 1] * length)

    def cell(self) -> i64:
        cell: i64 = 0
        for place in range(len(self.codes)):
            cell += self.axes[place].rank(self.codes[place]) * self.strides[place]
        return cell

    def verdict(self) -> i64:
        """That of the meaning, for its present codes."""
        cell = self.cell()
        if i64(self.answers[cell]) == UNASKED:
            self.answers[cell] = u8(self.meaning.verdict())
        return i64(self.answers[cell])

    def remove_unsupported(self, store: Store) -> bool:
        """Make the constraint arc consistent. One pass does, since a value that goes was part of
        no support."""
        for place in range(len(self.variables)):
            x = self.variables[place]
            if x.is_fixed():
                continue
            value = x.min
            while value <= x.max:
                store.spend(2)
                is_supported = self.has_kept_support(place, value) or self.seek(store, place, value)
                if not is_supported and not store.remove(x, value):
                    return False
                value = x.after(value)
        return True

    def support_of(self, place: i64, value: i64) -> i64:
        return self.starts[place] + self.axes[place].rank(value) * len(self.variables)

    def has_kept_support(self, place: i64, value: i64) -> bool:
        start = self.support_of(place, value)
        for other in range(len(self.variables)):
            if other != place and not self.variables[other].contains(self.supports[start + other]):
                return False
        return True

    def seek(self, store: Store, place: i64, value: i64) -> bool:
        """Go through the other variables' assignments until one is a support."""
        for other in range(len(self.variables)):
            self.codes[other] = value if other == place else self.variables[other].min
        while self.verdict() == REJECTED:
            store.spend(2)
            if not self.advance(place):
                return False
        for each in range(len(self.variables)):
            start = self.support_of(each, self.codes[each])
            for other in range(len(self.variables)):
                self.supports[start + other] = self.codes[other]
        return True

    def advance(self, kept: i64) -> bool:
        """Step to the next assignment, as an odometer does. False after the last."""
        for place in range(len(self.variables)):
            if place != kept:
                x = self.variables[place]
                if self.codes[place] < x.max:
                    self.codes[place] = x.after(self.codes[place])
                    return True
                self.codes[place] = x.min
        return False

    def explain(self, reason: Reason) -> bool:
        """If just one other variable was open, it had lost each value that is not known to be
        rejected. That holds in more places than its whole domain does."""
        partner: i64 = -1
        for place in range(len(self.variables)):
            x = self.variables[place]
            self.codes[place] = reason.value if x is reason.var else x.min
            if x is not reason.var and not reason.is_fixed(x):
                if partner >= 0:
                    return reason.add_others()
                partner = place
        if partner < 0 or reason.var is None:
            return reason.add_others()
        y: IntVar = self.variables[partner]
        for x in self.variables:
            if x is not reason.var and x is not y:
                reason.add_domain(x)
        reason.store.spend(len(self.axes[partner].values))
        for value in self.axes[partner].values:
            self.codes[partner] = value
            if i64(self.answers[self.cell()]) != REJECTED:
                reason.add(y, Relation.NE, value)
        return True
