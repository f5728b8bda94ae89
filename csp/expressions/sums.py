"""Linear expressions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions import origins
from csp.expressions.expression import Constant, Expression, extended, operand_text
from csp.expressions.numerators import Terms, in_whole_steps
from csp.expressions.operands import as_expression, has_fractions, not_an_integer
from csp.expressions.origins import Origin, merged
from csp.expressions.values import abridged
from csp.expressions.variables import Var
from csp.flat.linear_sum import LinearSum

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


LONG = 256  # terms; a longer sum becomes one term of the sums that are made from it,
BLOCK = 32  # and so does one that has so many terms beside such an inner sum


class Sum(Expression):
    """`constant` plus weighted terms, none of which is a constant.

    A long sum has *inner* sums among its terms, shared with the sums that it was made from.
    So each of a series of running totals has few terms of its own. Its `origin` can write them out.
    """

    __slots__ = ("constant", "count", "length", "origin", "shared")
    _binding = 5
    kind: type = int  # of its value

    def __init__(
        self,
        shared: Terms,
        count: int,
        constant: Any,
        length: int = 0,
        origin: Origin | None = None,
    ) -> None:
        self.shared = shared  # only its first `count` terms are this sum's: see `extended`
        self.count = count
        self.constant = constant
        self.length = length or count  # in terms, at most, if its inner sums are written out
        self.origin = origin

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        """The origin goes first: it brings the inner sums along without a deep recursion."""
        return _restored, (self.origin, self.terms, self.constant, self.length, self.kind)

    @override
    def _text(self) -> str:
        last = [(self.constant, None)] if self.constant or not self.count else []
        terms = opened(self.terms, inner_sums(self.terms, lambda part: True))
        text = abridged([*terms, *last], " ", show=_signed)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    @property
    def terms(self) -> Terms:
        return self.shared[: self.count]

    def written_out(self) -> Sum:
        """The same sum without inner sums."""
        if self.origin is None:
            return self
        terms, count = origins.written_out(self)
        return of_kind(self.kind, terms, count, self.constant, count, None)

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        return tuple(term for _, term in self.terms)

    @override
    def _apply(self, values: list[Any]) -> Any:
        return self.constant + sum(w * int(v) for (w, _), v in zip(self.terms, values, strict=True))

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        self._add_to(terms := LinearSum(), 1, flat)
        return flat.program.variable_for(terms)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        terms.constant += weight * self.constant
        flat.spend(self.count)
        if self.length == self.count:
            for factor, term in self.terms:
                term._add_to(terms, weight * factor, flat)
            return
        parts = _cancelled(self.terms)
        # A variable for an inner sum prunes less if the other terms repeat some of those in it.
        inner = sum(type(x) is Sum for _, x in parts)
        may_overlap = inner > 1 or (inner == 1 and len(parts) > 2 * BLOCK)
        is_whole = may_overlap and flat.may_write_whole(self)
        parts = opened(parts, inner_sums(parts, lambda x: is_whole or flat.may_write_out(x)))
        for factor, term in parts:
            if type(term) is Sum:
                terms.add(weight * factor, flat.integer(term))
            else:
                term._add_to(terms, weight * factor, flat)

    def _fingerprint(self) -> Sequence[object]:
        return "sum", self.constant, *(part for term in self.written_out().terms for part in term)


class FractionalSum(Sum):
    """Its weights and constant may be `Fraction`s, and its terms may have fractions as labels.
    Whatever takes it as an operand scales it to integers: see `scaling.py`."""

    __slots__ = ("kind",)
    _is_fractional = True

    @property
    @override
    def _labels(self) -> None:
        return None

    @override
    def _apply(self, values: list[Any]) -> Any:
        from csp.expressions.rationals import exact

        pairs = zip(self.terms, values, strict=True)
        return self.constant + sum(weight * exact(value) for (weight, _), value in pairs)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        raise not_an_integer(self)

    @override
    def _fingerprint(self) -> Sequence[object]:
        """Labels are added as text: a float32 counts as it prints, unlike the float it equals."""
        whole = self.written_out()
        labels = (getattr(x, "_all_labels", x._labels) or () for x in whole._operands)
        printed = sorted(str(label) for each in labels for label in each)
        return *Sum._fingerprint(whole), *printed


def of_kind(
    kind: type, terms: Terms, count: int, constant: Any, length: int, origin: Origin | None
) -> Sum:
    if kind is int:
        return Sum(terms, count, constant, length, origin)
    total = FractionalSum(terms, count, constant, length, origin)
    total.kind = kind
    return total


def _restored(origin: Origin | None, terms: Terms, constant: Any, length: int, kind: type) -> Sum:
    return of_kind(kind, terms, len(terms), constant, length, origin)


def _signed(piece: tuple[Any, Expression | None]) -> str:
    weight, term = piece
    sign, size = "-" if weight < 0 else "+", abs(weight)
    if type(size) is not int:
        from csp.expressions.rationals import spelled

        size = spelled(size)
    if term is None:
        return f"{sign} {size}"
    factor = "" if abs(weight) == 1 else f"{size} * "
    return f"{sign} {factor}{operand_text(term, 6 if weight == 1 else 7)}"


def as_sum(thing: Any) -> Sum:
    if isinstance(thing, Sum):
        return thing
    if type(thing) is int:
        return Sum([], 0, thing)
    if type(thing) is Var and not thing.domain.labels:
        return Sum([(1, thing)], 1, 0)
    number = as_expression(thing)
    if number._labels:
        return _fractional(number)
    if isinstance(number, Constant):
        return Sum([], 0, int(number.value))
    return Sum([(1, number)], 1, 0)


def _fractional(number: Expression) -> Sum:
    from csp.expressions.rationals import exact, mixture

    if not has_fractions(number):
        raise not_an_integer(number)
    kind = mixture(map(type, number._labels or ()))
    if isinstance(number, Constant):
        return of_kind(kind, [], 0, exact(number.value), 0, None)
    for label in number._labels or ():
        exact(label)  # refuses NaN now, while the traceback still shows the user's line
    return of_kind(kind, [(1, number)], 1, 0, 1, None)


def _mixture(first: type, second: type) -> type:
    if first is second:
        return first
    from csp.expressions.rationals import mixture

    return mixture([first, second])


def _as_term(total: Sum) -> tuple[Any, Sum]:
    """The sum without its constant, as a weight and an inner sum of integers that have no common
    divisor. The weight then tells whether a fraction of the sum is whole."""
    terms = total.shared
    if total.kind is int and abs(terms[0][0]) == 1:
        unit = 1
    elif not any(weight for weight, _ in total.terms):
        unit, terms = 0, in_whole_steps(total.terms)[1]
    elif total.kind is int:
        unit = math.gcd(*(weight for weight, _ in total.terms))
        terms = terms if unit == 1 else [(weight // unit, x) for weight, x in total.terms]
    else:
        unit, terms = in_whole_steps(total.terms)
    if terms is total.shared and type(total) is Sum and not total.constant:
        return 1, total
    return unit, Sum(terms, total.count, 0, total.length)


def inner_sums(terms: Terms, is_wanted: Callable[[Sum], bool]) -> list[Sum]:
    """The wanted sums among the terms, and among those sums' terms: each once, innermost first."""
    found: list[Sum] = []
    seen: set[int] = set()
    pending = [(x, False) for _, x in reversed(terms) if type(x) is Sum]
    while pending:
        part, is_finished = pending.pop()
        if is_finished:
            found.append(part)
        elif id(part) not in seen:
            seen.add(id(part))
            if is_wanted(part):
                pending.append((part, True))
                pending += [(x, False) for _, x in reversed(part.terms) if type(x) is Sum]
    return found


def opened(terms: Terms, inner: list[Sum]) -> Terms:
    """The same sum, with the terms of these `inner_sums` in their stead."""
    factors = dict.fromkeys(map(id, inner), 0)
    blocks: list[Terms] = []
    for part in (None, *reversed(inner)):  # a sum's factor is complete before its turn comes
        block = terms if part is None else part.terms
        if part is not None and (factor := factors[id(part)]) != 1:
            block = [(factor * weight, x) for weight, x in block]
        blocks.append([])
        for term in block:
            if type(term[1]) is Sum and id(term[1]) in factors:
                factors[id(term[1])] += term[0]
            else:
                blocks[-1].append(term)
    return [term for block in reversed(blocks) for term in block]


def _cancelled(terms: Terms) -> Terms:
    """The same sum without inner sums, if these are nearby totals of one series that cancel out."""
    lengths = [x.length for _, x in terms if type(x) is Sum]
    if len(lengths) < 2 or max(lengths) > (shortest := min(lengths)) + LONG:
        return terms
    parts = merged(opened(terms, inner_sums(terms, lambda x: x.length >= shortest)))
    if any(weight for weight, x in parts if type(x) is Sum):
        return terms
    return [term for term in parts if term[0]]


def add(first: Any, second: Any) -> Sum:
    left, right = parts = as_sum(first), as_sum(second)
    kind = left.kind if left.kind is right.kind else _mixture(left.kind, right.kind)
    constant, length = left.constant + right.constant, left.length + right.length
    if right.length <= origins.SHORT and (left.length <= LONG or left.count <= BLOCK):
        terms = extended(left.shared, left.count, right.terms) if right.count else left.shared
        return of_kind(kind, terms, left.count + right.count, constant, length, left.origin)
    if left.length <= LONG and right.length <= LONG:
        terms, count = origins.added((left.shared, left.count), (right.shared, right.count))
        return of_kind(kind, terms, count, constant, count, None)
    if right.length > left.length:
        left, right = right, left
    if not right.count:
        return of_kind(kind, left.shared, left.count, constant, length, left.origin)
    may_merge = origins.are_alike(left.length, right.length)
    if may_merge or right.length > LONG:
        terms, count = [_as_term(left), _as_term(right)], 2
    elif left.count > BLOCK:
        terms, count = [_as_term(left), *right.terms], 1 + right.count
    else:
        terms, count = extended(left.shared, left.count, right.terms), left.count + right.count
    origin = Origin(origins.added, parts, count, may_merge)
    return of_kind(kind, terms, count, constant, length, origin)


def scale(thing: Any, factor: Any, kind: type = int) -> Sum:
    """`factor` is an `int`, or a `Fraction` that the user wrote as a number of type `kind`."""
    if type(thing) is Var and kind is int and not thing.domain.labels:
        return Sum([(factor, thing)], 1, 0)
    old = as_sum(thing)
    is_long = old.length > LONG
    if is_long and not (old.kind is kind is int) and origins.may_hide(old):
        old, is_long = old.written_out(), False  # to see whether the result is whole
    given = [_as_term(old)] if is_long and old.count > 1 else old.terms
    terms, constant = [(w * factor, term) for w, term in given], old.constant * factor
    kind = _mixture(old.kind, kind)
    if kind is not int and _are_whole(terms, constant):
        kind, terms, constant = int, [(int(w), term) for w, term in terms], int(constant)
    if not is_long:
        return of_kind(kind, terms, len(terms), constant, len(terms), None)
    origin = Origin(partial(origins.multiplied, factor, kind is int), (old,), 1, False)
    return of_kind(kind, terms, 1, constant, old.length, origin)


def _are_whole(terms: Terms, constant: Any) -> bool:
    return constant.denominator == 1 and all(w.denominator == 1 and not x._labels for w, x in terms)


def difference_of(left: Any, right: Any) -> Sum:
    """`left - right` for the flattener, which does not mind whole numbers in a fractional sum, and
    so needs no sum to be written out."""
    taken = as_sum(right)
    if taken.length <= LONG:
        return add(left, scale(taken, -1))
    unit, inner = _as_term(taken)
    return add(left, of_kind(taken.kind, [(-unit, inner)], 1, -taken.constant, taken.length, None))


def divide(dividend: Any, divisor: Any) -> Sum:
    from csp.expressions.rationals import exact

    by = as_sum(divisor)
    if by.count:
        raise TypeError(
            f"`/` divides only by a constant, not by {divisor}: write `//` for the integer "
            "quotient, or multiply the other side"
        )
    if not by.constant:
        raise ZeroDivisionError(f"{dividend} is divided by zero")
    kind = as_sum(dividend).kind if by.kind is int else by.kind
    return scale(dividend, 1 / exact(by.constant), float if kind is int else kind)
