"""Decides whether an objective's fractions must be rounded, and how finely."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from csp.build.sizes import Range, Sizes, terms_of
from csp.build.underestimates import underestimate
from csp.constraints.element import ArrayElement
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.logic import any_of
from csp.expressions.numerators import Terms
from csp.expressions.sums import Sum
from csp.expressions.variables import Var, variables_in

if TYPE_CHECKING:
    from csp.build.snapshot import Snapshot
    from csp.solve.results import Solution

COST_BITS = 48  # of a rounded cost; the relaxation needs the rest to add up all of a look-up table
FINEST_BITS = 56  # of a cost that is rounded again, when only a little search is left
LEAST_GAIN = 4  # times finer weights, for which a stage is searched again
WIDE = 1 << 20  # the sizes of a cost's variables together, from which rounding loses many digits


class Rounding:
    """`cost` fits the engine, and is never more than `factor` times the sum of the exact `terms`
    less the `base`."""

    def __init__(self, terms: Terms, sizes: Sizes, bits: int, clock: Clock) -> None:
        """It rounds the root of `sizes`, which must be at most the terms plus its own constant."""
        self.terms, self.leaves, self.base = terms, sizes.leaves, -int(sizes.root.constant)
        self.lows = _lows(terms_of(sizes.root), sizes)
        self.factor = Fraction(1, 1 << max(sizes.size(sizes.root).bit_length() - bits, 0))
        self.cost = underestimate(sizes.root, self.factor, sizes, clock)

    def true_cost(self, solution: Solution) -> Fraction:
        """What `cost` would be without rounding."""
        return self.factor * (self._total(solution) - self.base)

    def _total(self, solution: Solution) -> int:
        return int(sum(weight * _value(x, solution) for weight, x in self.terms))

    def converted(self, cost: int, other: Rounding) -> Fraction:
        """A cost in another rounding of the same terms, in the unit of this one."""
        return self.factor * (cost / other.factor + other.base - self.base)

    def differs_from(self, solution: Solution) -> Constraint:
        """It rules out only solutions that have the very same true cost."""
        variables = variables_in(Sum(self.terms, len(self.terms), 0))
        return any_of(x != solution[x] for x in variables)

    def no_worse_than(self, best: Solution) -> list[Constraint]:
        """What each solution satisfies that is truly as good. The cost alone would not bound a
        leaf whose weight is rounded to 0."""
        slack, leaves = self._total(best) - sum(self.lows), set(map(id, self.leaves))
        pairs = zip(self.terms, self.lows, strict=True)
        limits = [weight * x <= low + slack for (weight, x), low in pairs if id(x) in leaves]
        return [self.cost <= self.true_cost(best) // 1, *limits]

    def finer(self, model: Snapshot, best: Solution, clock: Clock) -> Rounding | None:
        """For a model with the rules of `no_worse_than`. None if it would gain little."""
        of_leaf = _narrowed(self.leaves, model, clock)
        sizes = Sizes(Sum(self.terms, len(self.terms), 0), of_leaf, clock)
        lows = _lows(self.terms, sizes)
        # So wide that a capped entry still looks worse than `best` once it is rounded. Otherwise a
        # later stage would take it for a tie.
        margin = 2 * (self._total(best) - sum(lows)) + max(map(abs, lows))
        terms = [
            (weight, _capped(x, weight, low + margin))
            for (weight, x), low in zip(self.terms, lows, strict=True)
        ]
        sizes = Sizes(Sum(terms, len(terms), -sum(lows)), of_leaf, clock)
        finer = Rounding(self.terms, sizes, FINEST_BITS, clock)
        return finer if finer.factor >= LEAST_GAIN * self.factor else None


def _lows(terms: Terms, sizes: Sizes) -> list[int]:
    return [min(weight * end for end in sizes.range(x)) for weight, x in terms]


def _capped(x: Expression, weight: int, most: int) -> Expression:
    """A look-up in which an entry that costs more than `most` costs only just more."""
    if isinstance(x, ArrayElement):
        return ArrayElement([_capped(y, weight, most) for y in x.arguments[:-1]], x.arguments[-1])
    if isinstance(x, Constant) and weight and weight * x.value > most:
        return Constant((most // abs(weight) + 1) * (1 if weight > 0 else -1))
    return x


def _value(x: Expression, solution: Solution) -> Any:
    """As `solution[x]`, but quick for each of many solutions: a look-up reads only one entry."""
    while isinstance(x, ArrayElement):
        x = x.arguments[_value(x.arguments[-1], solution)]
    return int(solution._value_of(x) if type(x) is Var else solution[x])


def rounding_of(steps: Sum, model: Snapshot, clock: Clock) -> Rounding | None:
    """None if the exact `steps` fit the engine, or if rounding cannot help."""
    try:
        declared = Flattener(Codes(model.variables), clock)
        declared.declare()
        sizes = Sizes(steps, lambda x: (0, 1) if x._is_boolean() else _range_in(declared, x), clock)
        if sizes.size(steps) <= INTEGER_LIMIT:
            return None
        if sum(map(sizes.size, sizes.leaves)) > WIDE:
            sizes = Sizes(steps, _narrowed(sizes.leaves, model, clock), clock)
    except ModelError:  # building will say what is wrong
        return None
    size = sizes.size(steps)
    if size <= INTEGER_LIMIT or any(sizes.size(x) > INTEGER_LIMIT for x in sizes.leaves):
        return None
    return Rounding(terms_of(steps), sizes, COST_BITS, clock)


def _narrowed(
    leaves: list[Expression], model: Snapshot, clock: Clock
) -> Callable[[Expression], Range]:
    """The range of each leaf, as far as it follows from the rules."""
    from csp.presolve.pipeline import find_bounds

    flat = model.flatten_rules(clock)
    for x in leaves:
        flat.want(x)
    find_bounds(flat.program, clock)
    return partial(_range_in, flat)


def _range_in(flat: Flattener, x: Expression) -> Range:
    number = flat.number(x)
    return number.least(), number.most()
