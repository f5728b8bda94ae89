"""Integer expressions that never exceed a multiple of another, whose own numbers are too large.

Measured weights, such as logarithms or distances, have too many digits to be scaled to the engine's
integers. Each is rounded in the direction that lowers the cost. The rounded objective is then a
relaxation of the true one, so whatever bound a search proves for it holds for both.
"""

from collections.abc import Generator
from fractions import Fraction
from math import floor, isqrt, log2
from typing import NamedTuple

from csp.build.sizes import Sizes, degree_of, parts_of, terms_of
from csp.constraints.element import ArrayElement
from csp.constraints.entries import Entry
from csp.constraints.extrema import Maximum, Minimum
from csp.constraints.if_then_else import IfThenElse
from csp.engine.clock import Clock
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Constant, Expression
from csp.expressions.numerators import Numerator, Terms
from csp.expressions.rationals import exact
from csp.expressions.sums import Sum
from csp.expressions.truths import as_constraint

WORTH_OPENING = 4  # times less error, for which a formula's own numbers are rounded, not its weight


class Estimate(NamedTuple):
    """The true value lies from `expression` to `expression + error`."""

    expression: Expression
    error: Fraction | int


# It yields each part and factor that it needs an estimate for, so that depth costs no recursion.
Estimating = Generator[tuple[Expression, Fraction], Estimate, Estimate]


def underestimate(root: Expression, factor: Fraction, sizes: Sizes, clock: Clock) -> Expression:
    """At most `factor * root`, and defined exactly where `root` is."""
    known: dict[tuple[int, Fraction], Estimate] = {}
    path = [((id(root), factor), _estimate(root, factor, sizes))]
    answer: Estimate | None = None
    while path:
        key, estimating = path[-1]
        try:
            part, multiple = next(estimating) if answer is None else estimating.send(answer)
        except StopIteration as finished:
            answer = known[key] = finished.value
            path.pop()
            if not len(known) % 100:
                clock.check()
        else:
            if (answer := known.get((id(part), multiple))) is None:
                path.append(((id(part), multiple), _estimate(part, multiple, sizes)))
    assert answer is not None
    return answer.expression


def _estimate(x: Expression, factor: Fraction, sizes: Sizes) -> Estimating:
    if isinstance(x, Constant):
        return Estimate(Constant(floor(factor * int(x.value))), factor * int(x.value) % 1)
    if isinstance(x, Sum):
        return (yield from _of_sum(x, factor))
    whole, can_be_opened = _with_rounded_weight(x, factor, sizes), bool(parts_of(x))
    fits = sizes.size(x) <= INTEGER_LIMIT
    if isinstance(x, Numerator):
        return whole if fits and whole.error <= 2 else _of_labels(x, factor)
    if isinstance(x, Entry) and not (fits and whole.error <= WORTH_OPENING):
        above, below = factor.as_integer_ratio()
        return Estimate(x.mapped(lambda entry: entry * above // below), 1)
    if not can_be_opened or (fits and whole.error <= WORTH_OPENING):
        return whole
    if isinstance(x, Formula) and x.symbol != "abs":
        inner = yield from (_of_product if x.symbol == "*" else _of_power)(x, factor, sizes)
    else:
        inner = yield from _of_choice(x, factor)
    # The formula as it stands keeps its structure, such as that of a makespan.
    return whole if fits and whole.error <= WORTH_OPENING * inner.error else inner


def _with_rounded_weight(x: Expression, factor: Fraction, sizes: Sizes) -> Estimate:
    """It is exact where `x` is 0, unless `x` can have either sign."""
    low, high = sizes.range(x)
    if low == high:
        return Estimate(Sum([(0, x)], 1, floor(factor * low)), factor * low % 1)
    weight, rest = divmod(factor.numerator, factor.denominator)
    if rest and high <= 0:
        weight, rest = weight + 1, rest - factor.denominator
    constant = min(rest * low, rest * high, 0) // factor.denominator
    error = -(-max(rest * low, rest * high) // factor.denominator) - constant
    return Estimate(Sum([(weight, x)], 1, constant), error)


def _of_sum(x: Sum, factor: Fraction) -> Estimating:
    terms: Terms = []
    constant, error = divmod(factor * x.constant, 1)
    for weight, term in terms_of(x):
        part, part_error = yield term, factor * weight
        error += part_error
        if isinstance(part, Sum):
            terms += part.terms
            constant += part.constant
        else:
            terms.append((1, part))
    return Estimate(Sum(terms, len(terms), constant), error)


def _of_labels(x: Numerator, factor: Fraction) -> Estimate:
    """A `Numerator` rounds down, whatever it multiplies the labels by."""
    return Estimate(Numerator(x.var, factor * x.denominator), 1)


def _of_choice(x: Expression, factor: Fraction) -> Estimating:
    """For what has the value of one of its parts."""
    is_magnitude = isinstance(x, Formula)
    cases = [(part, factor) for part in parts_of(x)]
    if isinstance(x, Formula):
        cases.append((x.left, -factor))
    parts: list[Expression] = []
    error: Fraction | int = 1
    above, below = factor.as_integer_ratio()
    for part, multiple in cases:
        if type(part) is Constant and not is_magnitude:  # quickly, as a table may have millions
            parts.append(Constant(int(part.value) * above // below))
        else:
            estimate = yield part, multiple
            parts.append(estimate.expression)
            error = max(error, estimate.error)
    if isinstance(x, ArrayElement):
        return Estimate(ArrayElement(parts, x.arguments[-1]), error)
    if isinstance(x, IfThenElse):
        return Estimate(IfThenElse(as_constraint(x.arguments[0]), *parts), error)
    is_maximum = (factor > 0) != isinstance(x, Minimum)
    return Estimate((Maximum if is_maximum else Minimum)(tuple(parts)), error)


def _of_product(x: Formula, factor: Fraction, sizes: Sizes) -> Estimating:
    """The smaller operand stays as it is, unless it would take over half of the digits."""
    is_left_small = sizes.size(x.left) <= sizes.size(x.right)
    small, large = (x.left, x.right) if is_left_small else (x.right, x.left)
    share = max(isqrt(floor(abs(factor) * sizes.size(x))), 1)
    to_small = Fraction(share, max(sizes.size(small), share))
    first, first_error = yield small, to_small
    second, second_error = yield large, factor / to_small
    # The true product exceeds `first * second` by first's error times the true second operand, plus
    # second's error times `first`.
    firsts = [to_small * end for end in sizes.range(small)]
    seconds = [factor / to_small * end for end in sizes.range(large)]
    zero = Fraction(0)
    least = first_error * min(zero, *seconds) + second_error * min(zero, min(firsts) - first_error)
    most = first_error * max(zero, *seconds) + second_error * max(zero, *firsts)
    product = Sum([(1, Formula("*", first, second))], 1, floor(least))
    return Estimate(product, most - floor(least))


def _of_power(x: Formula, factor: Fraction, sizes: Sizes) -> Estimating:
    degree, sign = degree_of(x), 1 if factor > 0 else -1
    if not factor:
        return Estimate((yield x.left, factor).expression, 0)
    exponent = (log2(abs(factor.numerator)) - log2(factor.denominator)) / degree
    root = Fraction(2) ** floor(exponent) * exact(2 ** (exponent % 1))
    base, base_error = yield x.left, root
    size = root * sizes.size(x.left)
    error = (size + base_error) ** degree - size**degree
    error += abs(root**degree - abs(factor)) * sizes.size(x)
    power = Formula("**", base, degree)
    return Estimate(Sum([(sign, power)], 1, floor(-error)), error - floor(-error))
