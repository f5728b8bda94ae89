"""What one combination of rows proves, and why. It is the linear program's only way to prune.

The bound on the objective, reduced-cost fixing and infeasibility are all cases of it.
"""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, implies, opposite_value
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation.combination import Combination


@final
class Excess:
    """While the atom holds, a term is at least `amount` above some reference value."""

    def __init__(self, atom: Atom, amount: i64) -> None:
        self.atom: Final = atom
        self.amount: Final = amount


def _amount(excess: Excess) -> int:
    return excess.amount


@final
class Deduction:
    """The prunings that a combination implies for the current domains, kept for their reasons."""

    def __init__(self, store: Store, combination: Combination) -> None:
        self.start: Final = store.trail.size
        self.slack = combination.limit
        self.premises: Final[list[Excess]] = []  # the bounds that raise a term above its least
        self.banned: Final[list[Excess]] = []  # those that would raise one by more than the slack
        self.is_sorted = False
        columns, weights = combination.columns, combination.weights
        store.spend(2 * len(weights))
        for place in range(len(weights)):
            column, weight = columns[place], weights[place]
            self.slack -= weight * (column.least() if weight > 0 else column.most())
        if self.slack >= 0:
            self.find_banned(combination)
        if store.trail.depth and (self.banned or self.slack < 0):
            self.find_premises(combination)
        store.spend(10 * (len(self.premises) + len(self.banned)))

    def find_banned(self, combination: Combination) -> None:
        columns, weights = combination.columns, combination.weights
        for place in range(len(weights)):
            column, size = columns[place], max(weights[place], -weights[place])
            if size * (column.high - column.low) > self.slack and not column.is_detached():
                least, most, steps = column.least(), column.most(), self.slack // size + 1
                if steps <= most - least:
                    is_rising = weights[place] > 0
                    atom = (
                        column.at_least(least + steps)
                        if is_rising
                        else column.at_most(most - steps)
                    )
                    self.banned.append(Excess(atom, size * steps))

    def find_premises(self, combination: Combination) -> None:
        for place in range(len(combination.weights)):
            column, weight = combination.columns[place], combination.weights[place]
            bound = column.least() if weight > 0 else column.most()
            rise = weight * (bound - (column.low if weight > 0 else column.high))
            if rise:
                atom = column.at_least(bound) if weight > 0 else column.at_most(bound)
                self.premises.append(Excess(atom, rise))

    def enforce(self, store: Store) -> bool:
        for each in self.banned:
            atom = each.atom
            if not store.apply(
                atom.var, atom.relation ^ 1, opposite_value(atom.relation, atom.value)
            ):
                return False
        return self.slack >= 0

    def explain(self, reason: Reason) -> bool:
        """Cite the premises, except for the smallest ones as far as the proof can spare them."""
        spare = -self.slack - 1
        if reason.var is not None:
            relation, value = reason.relation ^ 1, opposite_value(reason.relation, reason.value)
            for each in self.banned:
                atom = each.atom
                if atom.var is reason.var and implies(relation, value, atom.relation, atom.value):
                    spare = max(spare, each.amount - self.slack - 1)
        assert spare >= 0
        if not self.is_sorted:
            self.is_sorted = True
            self.premises.sort(key=_amount)
        reason.store.spend(len(self.banned) + 3 * len(self.premises))
        for each in self.premises:
            atom = each.atom
            if each.amount > spare:
                reason.add(atom.var, atom.relation, atom.value)
            elif not reason.is_assumed(atom.var, atom.relation, atom.value):
                spare -= each.amount
        return True
