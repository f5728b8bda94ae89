"""A flat program's constraints. Their arguments are variables and plain data, never expressions."""

from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from csp._override import override
from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar, times

FALSE: Final[i64] = 0
TRUE: Final[i64] = 1
UNDECIDED: Final[i64] = -1


@mypyc_attr(serializable=True)
class Item:
    """A constraint. With a literal as its `condition`, it must hold only if that is true
    (*half-reification*). If it also `is_reified`, it must fail if the literal is false."""

    def __init__(self, variables: list[FlatVar]) -> None:
        self.variables = variables  # the list may be shared, so it is replaced and never changed
        self.condition: FlatVar | None = None
        self.is_reified = False
        self.is_removed = False
        self.is_queued = False
        self.origin: i64 = -1  # the rule that it came from, as the front end numbers those

    def result(self) -> FlatVar | None:
        """The variable that it defines as a total function of the others, if it does."""
        return None


@final
class Linear(Item):
    """The weighted sum of the variables is `==`, `!=` or `<=` the `total`, by the `relation`."""

    def __init__(
        self, weights: list[int], variables: list[FlatVar], relation: i64, total: int
    ) -> None:
        super().__init__(variables)
        self.weights = weights
        self.relation = relation
        self.total = total
        self.wants_holes = False  # an equation that is to be domain consistent
        self.is_merged = False  # no variable stands twice, and no weight is 0

    def normalise(self) -> None:
        """Rewrite it over distinct roots that are not fixed."""
        if self.is_merged and self._is_over_open_roots():
            return
        weights: list[int] = []
        roots: list[FlatVar] = []
        has_zero = False
        for place in range(len(self.variables)):
            x, weight = self.variables[place], self.weights[place]
            root = x.root()
            if root is not x:
                self.total -= times(weight, x.offset)
                weight = times(x.scale, weight)
            if root.low == root.high:
                self.total -= times(weight, root.low)
            elif root.mark:
                weights[root.mark - 1] += weight
                has_zero = True
            elif weight:
                weights.append(weight)
                roots.append(root)
                root.mark = len(roots)
        for root in roots:
            root.mark = 0
        if has_zero:
            roots = [roots[place] for place in range(len(roots)) if weights[place]]
            weights = [weight for weight in weights if weight]
        self.weights, self.variables, self.is_merged = weights, roots, True

    def _is_over_open_roots(self) -> bool:
        return all(x.parent is None and x.low != x.high for x in self.variables)

    def negate(self) -> None:
        if self.relation == Relation.LE:
            self.weights, self.total = [-weight for weight in self.weights], -self.total - 1
        else:
            self.relation ^= 1

    def accepts(self, value: int) -> bool:
        """Whether it holds when the weighted variables add up to this."""
        if self.relation == Relation.LE:
            return value <= self.total
        return (value == self.total) == (self.relation == Relation.EQ)

    # The methods below need a sum over roots, as `normalise` leaves it.

    def least(self, sign: int) -> int | None:
        """The least that `sign` times the sum can be; None if it has no lower bound."""
        total = 0
        for place in range(len(self.variables)):
            x, weight = self.variables[place], times(sign, self.weights[place])
            bound = x.low if weight > 0 else x.high
            if not -INFINITY < bound < INFINITY:
                return None
            total += times(weight, bound)
        return total

    def truth(self) -> i64:
        """TRUE or FALSE if the domains decide the comparison, whatever the condition."""
        low, negated_high, total = self.least(1), self.least(-1), self.total
        is_above = low is not None and low > total
        if self.relation == Relation.LE:
            if negated_high is not None and -negated_high <= total:
                return TRUE
            return FALSE if is_above else UNDECIDED
        if is_above or (negated_high is not None and -negated_high < total) or self._is_in_hole():
            return TRUE if self.relation == Relation.NE else FALSE
        if low is not None and negated_high is not None and low == -negated_high:
            return TRUE if self.relation == Relation.EQ else FALSE
        return UNDECIDED

    def _is_in_hole(self) -> bool:
        if len(self.variables) != 1:
            return False
        weight = self.weights[0]
        if weight == 1 or weight == -1:
            return not self.variables[0].contains(times(weight, self.total))
        return self.total % weight != 0 or not self.variables[0].contains(self.total // weight)


@final
class AnyOf(Item):
    """A clause: at least one of the literals is true. With a condition it is always reified,
    since a half-reified clause is just a longer one."""


@final
class Within(Item):
    """The one variable lies in one of some ascending intervals, which include their ends."""

    def __init__(self, x: FlatVar, intervals: list[tuple[int, int]]) -> None:
        super().__init__([x])
        self.intervals = intervals

    def negate(self) -> None:
        gaps: list[tuple[int, int]] = []
        start = -INFINITY
        for low, high in self.intervals:
            if start < low:
                gaps.append((start, low - 1))
            start = high + 1
        self.intervals = [*gaps, (start, INFINITY)] if start < INFINITY else gaps

    def clipped(self) -> list[tuple[int, int]]:
        """The parts of the intervals that lie between the variable's bounds."""
        least, most = self.variables[0].least(), self.variables[0].most()
        return [
            (max(a, least), min(b, most)) for a, b in self.intervals if a <= most and b >= least
        ]


def runs_of(ascending: list[int]) -> list[tuple[int, int]]:
    """The fewest intervals that hold just these values."""
    runs: list[tuple[int, int]] = []
    for value in ascending:
        joins = len(runs) > 0 and runs[-1][1] + 1 == value
        runs.append((runs.pop()[0] if joins else value, value))
    return runs


@final
class Function(Item):
    """The last variable is the operation `name` of the others. It has no condition.

    `images.py` lists the names. Each is total: a front end adds the conditions under which the
    result means something, such as that a divisor is not 0.
    """

    def __init__(self, name: str, variables: list[FlatVar]) -> None:
        super().__init__(variables)
        self.name = name

    @override
    def result(self) -> FlatVar | None:
        return self.variables[-1]


@final
class Call(Item):
    """A global constraint, which is never reified. `kind` is its class in `csp.constraints`."""

    def __init__(
        self, kind: Any, variables: list[FlatVar], data: tuple[Any, ...], is_function: bool
    ) -> None:
        super().__init__(variables)
        self.kind = kind
        self.data = data
        self.is_function = is_function

    @override
    def result(self) -> FlatVar | None:
        return self.variables[-1] if self.is_function else None


@final
class Opaque(Item):
    """Python code over some variables. Presolve leaves it alone, and lowering hands `payload`
    back to the front end."""

    def __init__(self, payload: Any, variables: list[FlatVar]) -> None:
        super().__init__(variables)
        self.payload = payload
