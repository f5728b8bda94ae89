"""What to tell a user whose fractions are too fine to be scaled to the engine's integers."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from csp.engine.domain import Domain
from csp.engine.errors import OutOfRange
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.arithmetic import Formula
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression, inside_out
from csp.expressions.rationals import exact
from csp.expressions.sums import Sum
from csp.expressions.values import is_numeric
from csp.expressions.variables import Var

MOST_PLACES = 6  # more would seldom change an answer, and would weaken the linear relaxation


def with_advice(
    error: OutOfRange, rules: Iterable[Expression], objectives: Sequence[Expression]
) -> OutOfRange:
    """The same error, unless other numbers in the rules or the objectives would help."""
    sizes: dict[Expression, Any] = {}
    fractions: list[Fraction] = []
    largest = 1
    for part in inside_out([*rules, *objectives]):
        sizes[part] = min(_size(part, [sizes[each] for each in part._operands]), INTEGER_LIMIT)
        if isinstance(part, Sum) and part._is_fractional and part.count:
            largest = max(largest, sizes[part])
            fractions += [part.constant, *(weight for weight, _ in part.terms)]
            fractions += [exact(label) for x in part._operands for label in x._labels or ()]
    places, denominator = _places(largest), math.lcm(*(each.denominator for each in fractions))
    if denominator > 10**places:
        return _too_fine("a sum or a product of them can pass 2**60", places)
    if any(sizes[each] == INTEGER_LIMIT and not each._is_fractional for each in objectives):
        return OutOfRange(
            f"{error}. A whole float such as 1e20 counts as an integer, and an objective is "
            "rounded only if it has fractions. If its weights are that large, divide it by a power "
            "of ten, or make a huge penalty an objective of its own"
        )
    return error


def check_amounts(amounts: Sequence[Expression], denominator: int, name: str) -> None:
    """Refuse the sizes and capacities of a global constraint if scaling made them too large."""
    total = sum(abs(each.value) for each in amounts if isinstance(each, Constant))
    if total > INTEGER_LIMIT >= total // denominator:
        problem = f"the amounts in {name} add up to more than 2**60"
        raise _too_fine(problem, _places(total // denominator + 1))


def _too_fine(problem: str, places: int) -> OutOfRange:
    return OutOfRange(
        f"the fractions have too many digits to be scaled to integers exactly. Round them to "
        f"{places} decimal places or fewer, as with round(value, {places}) or "
        f"np.round(array, {places}). As they are, {problem}"
    )


def _places(largest: Any) -> int:
    """The decimal places to advise: half of what fits, so that a product of two fits as well."""
    return min(int(math.log10(INTEGER_LIMIT / largest) / 2), MOST_PLACES)


def _size(part: Expression, operands: list[Any]) -> Any:
    """About the largest magnitude that it can have, given those of its operands."""
    if isinstance(part, Constant):
        return _largest([part.value])
    if isinstance(part, Var):
        members = part.domain.members
        if isinstance(members, Domain):
            return _largest(members.bounds())
        return _largest([*members[:1], *members[-1:]] if isinstance(members, range) else members)
    if isinstance(part, Sum):
        pairs = zip(part.terms, operands, strict=True)
        return abs(part.constant) + sum(abs(weight) * size for (weight, _), size in pairs)
    if isinstance(part, Formula) and part.symbol in ("*", "**"):
        left, right = map(math.ceil, operands)
        return left * right if part.symbol == "*" else left ** min(right, 64)
    return 1 if isinstance(part, Constraint) else max([len(operands), *operands])


def _largest(values: Iterable[Any]) -> float:
    numbers = (float(min(abs(each), INTEGER_LIMIT)) for each in values if is_numeric(each))
    return max(filter(math.isfinite, numbers), default=0)
