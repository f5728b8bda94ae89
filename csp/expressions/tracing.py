"""Finds the linear conditions that a predicate's function demands, by calling it on symbols.

A wide predicate, such as a whole cryptarithm or a knapsack's capacity, is otherwise silent until
all but one of its variables are fixed. The conditions are posted beside it.

A symbol is a `Term`, which can only be added, scaled and compared. Each comparison is a *branch*,
whose outcome is dictated. If one outcome makes the function return False at once, every solution
has the other. Anything else that is done to a term raises, and ends the tracing.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from csp._override import override
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.quickness import data_if_quick
from csp.expressions.variables import Var

if TYPE_CHECKING:
    from csp.expressions.constraint import Constraint, Predicate
    from csp.expressions.flattener import Flattener

Comparison = Callable[[Any, Any], Any]
OPPOSITES: dict[Comparison, Comparison] = {
    operator.eq: operator.ne,
    operator.ne: operator.eq,
    operator.le: operator.gt,
    operator.lt: operator.ge,
}
MOST_BRANCHES = 64  # each one costs two calls
MOST_VARIABLES = 3000  # adding up so many terms, one by one, takes quadratic time
MOST_DATA = 20_000  # values that are inspected for one function


class Branch(NamedTuple):
    """It compares `term` with 0."""

    term: Term
    comparison: Comparison


class NewBranch(Exception):
    """The function has come to a branch whose outcome is not dictated."""


class Term:
    """`constant` plus a weighted sum of the scope's variables, which are known by their places."""

    __array_ufunc__ = None  # NumPy's numbers may overflow, so they must not pass for integers
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, weights: dict[int, int], constant: int, outcomes: Iterator[bool]) -> None:
        self.weights, self.constant, self.outcomes = weights, constant, outcomes

    def __add__(self, other: object) -> Term:
        if not isinstance(other, Term):
            return Term(self.weights, self.constant + _integer(other), self.outcomes)
        weights = self.weights.copy()
        for place, weight in other.weights.items():
            weights[place] = weights.get(place, 0) + weight
        return Term(weights, self.constant + other.constant, self.outcomes)

    def __mul__(self, other: object) -> Term:
        factor = _integer(other)
        weights = {place: factor * weight for place, weight in self.weights.items()}
        return Term(weights, factor * self.constant, self.outcomes)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Term:
        return self * -1

    def __sub__(self, other: object) -> Term:
        return self + (-other if isinstance(other, Term) else -_integer(other))

    def __rsub__(self, other: object) -> Term:
        return -self + other

    def _branch(self, comparison: Comparison) -> bool:
        outcome = next(self.outcomes, None)
        if outcome is None:
            raise NewBranch(Branch(self, comparison))
        return outcome

    @override
    def __eq__(self, other: object) -> bool:
        return (self - other)._branch(operator.eq)

    def __le__(self, other: object) -> bool:
        return (self - other)._branch(operator.le)

    def __lt__(self, other: object) -> bool:
        return (self - other)._branch(operator.lt)

    def __ge__(self, other: object) -> bool:
        return not self < other

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __bool__(self) -> bool:
        return self._branch(operator.ne)

    @override
    def __repr__(self) -> str:
        raise TypeError("a term has no digits")


def _integer(thing: Any) -> int:
    if type(thing) not in (int, bool):
        raise TypeError("a term is combined with integers only")
    return int(thing)


def linear_conditions(predicate: Predicate, flat: Flattener) -> Iterator[Constraint]:
    """Constraints that hold wherever the predicate does."""
    scope = [x for x in predicate.scope if isinstance(x, Var) and _has_only_integers(x)]
    if len(scope) < len(predicate.scope) or len(scope) > MOST_VARIABLES:
        return
    data = data_if_quick(predicate.function)
    if data is None or not _is_plain(data):
        return
    sizes = [max(-x.least(), x.most(), 1) for x in map(flat.variable, scope)]
    for term, comparison in _demands(predicate, flat):
        weights = {place: weight for place, weight in term.weights.items() if weight}
        size = abs(term.constant) + sum(abs(weights[place]) * sizes[place] for place in weights)
        if weights and size < INTEGER_LIMIT and comparison is not operator.ne:
            total = sum(weight * scope[place] for place, weight in weights.items())
            yield comparison(total, -term.constant)


def _demands(predicate: Predicate, flat: Flattener) -> Iterator[Branch]:
    def call(dictated: list[bool]) -> Branch | bool | None:
        """The function's answer or its next branch; None if it does something else to a term."""
        flat.spend(len(predicate.scope))
        outcomes = iter(dictated)
        terms = [Term({place: 1}, 0, outcomes) for place in range(len(predicate.scope))]
        try:
            return predicate.holds(terms)
        except NewBranch as stop:
            return Branch(*stop.args[0])
        except Exception:
            return None

    path: list[bool] = []
    branch = call(path)
    while isinstance(branch, Branch) and len(path) < MOST_BRANCHES:
        if_false, if_true = call([*path, False]), call([*path, True])
        if if_false is False:
            yield branch
        elif if_true is False:
            yield Branch(branch.term, OPPOSITES[branch.comparison])
        else:
            return
        path.append(if_false is False)
        branch = if_true if path[-1] else if_false


def _has_only_integers(x: Var) -> bool:
    return not x.domain.labels and all(type(v) is bool for v in x.domain.originals.values())


def _is_plain(data: list[object]) -> bool:
    """Whether it holds only built-in values. An object of a user's class might tell a term from an
    integer, and so take a path that no integer would."""
    pending: list[Any] = data.copy()
    for thing in pending:
        if type(thing) in (list, tuple, set, frozenset, dict):
            if len(pending) + len(thing) > MOST_DATA:
                return False
            pending += thing.items() if type(thing) is dict else thing
        elif thing is not None and type(thing) not in (bool, int, float, str, range):
            return False
    return True
