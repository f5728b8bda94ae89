"""Makes the checker for a constraint that is enforced by asking its `holds`."""

from collections.abc import Callable, Hashable
from typing import Literal

from csp.engine.holes import DENSE_SPAN, DenseHoles
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.expressions.codes import Codes, has_one_code
from csp.expressions.constraint import Constraint, Predicate
from csp.expressions.expression import Expression
from csp.expressions.variables import Var
from csp.propagators.checking.budget import Budget
from csp.propagators.checking.checker import Checker
from csp.propagators.checking.meaning import Caller, Meaning
from csp.tuning import TUNING

TRUTHS: dict[int, Hashable] = {0: False, 1: True}
# How much a checker prunes: not at all; by forward checking; or also, where that pays, with a table
# of answers and arc consistency.
Inference = Literal["none", "forward", "adaptive"]


class Checkers:
    """What the checkers of one store share."""

    def __init__(self, store: Store, codes: Codes, is_verbatim: bool) -> None:
        self.codes, self.is_verbatim = codes, is_verbatim
        self.caller = Caller(store, codes.labels)
        self.budget = Budget(store, _is_quick)

    def make(
        self,
        constraint: Constraint,
        wanted: bool,
        inference: Inference,
        var: Callable[[Expression], IntVar],
    ) -> Checker:
        scope = constraint._operands
        function: Callable[..., object] = constraint.holds
        truth_of, originals = None, None
        if all(map(has_one_code, scope)):
            named, originals = list(scope), list(map(_originals, scope))
            if type(constraint) is Predicate:
                function, truth_of = constraint.function, constraint.truth_of
        else:
            named = []
            read = self.codes.reader(scope, named)
            function = lambda codes: constraint.holds(read(codes))  # noqa: E731
        xs = list(map(var, named))
        meaning = Meaning(self.caller, function, truth_of, xs, originals, wanted)
        if inference == "none":
            return Checker(meaning, 0, None)
        tuning = TUNING.predicates
        limit = tuning.unary_range_values if len(xs) == 1 else tuning.range_values
        limit = max([limit, *map(_prepare_listed, named, xs)])
        if inference == "forward" or self.is_verbatim:
            return Checker(meaning, limit, None)
        checker = Checker(meaning, limit, self.budget)
        self.budget.checkers.append(checker)
        return checker


def _originals(expression: Expression) -> dict[int, Hashable]:
    if isinstance(expression, Var):
        return expression.domain.originals
    return TRUTHS if isinstance(expression, Constraint) else {}


def _prepare_listed(expression: Expression, x: IntVar) -> int:
    """How many values a variable's domain lists. A long run of them gets a bit for each, since the
    set of holes that a range would get is slow once most values are gone."""
    if not isinstance(expression, Var) or not isinstance(expression.domain.members, tuple):
        return 0
    if x.holes is None and DENSE_SPAN <= x.top - x.base < len(expression.domain.members):
        x.holes = DenseHoles(x.base, x.top, True)
    return len(expression.domain.members)


def _is_quick(function: object) -> bool:
    from csp.expressions.quickness import is_quick

    return is_quick(function)
