"""Linear expressions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions.expression import Constant, Expression, extended, operand_text
from csp.expressions.numerators import Terms, in_whole_steps
from csp.expressions.operands import as_expression, has_fractions, not_an_integer
from csp.expressions.values import abridged
from csp.expressions.variables import Var
from csp.flat.linear_sum import LinearSum

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


SHORT = 16  # terms; a longer sum is extended or merged, and not copied
LONG = 256  # terms; a longer sum becomes one term of the sums that are made from it,
BLOCK = 32  # and so does one that has so many terms beside such an inner sum


class Sum(Expression):
    """`constant` plus weighted terms, none of which is a constant.

    A long sum has *inner* sums among its terms, shared with the sums that it was made from.
    So each of a series of running totals has few terms of its own.
    """

    __slots__ = ("constant", "count", "length", "shared")
    _binding = 5
    kind: type = int  # of its value

    def __init__(self, shared: Terms, count: int, constant: Any, length: int = 0) -> None:
        self.shared = shared  # only its first `count` terms are this sum's: see `extended`
        self.count = count
        self.constant = constant
        self.length = length or count  # in terms, if its inner sums are written out

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced(Sum, self.terms, self.count, self.constant, self.length)

    def _reduced(self, kind: type[Sum], *arguments: Any) -> tuple[Any, ...]:
        """Inner sums go first, so that pickle does not recurse down their chain. As in a Fenwick
        tree, a sum lists those back to a rounder length than it has passed itself."""
        lengths = [x.length for _, x in self.terms if type(x) is Sum]
        if not lengths:
            return kind, arguments
        bits = (self.length ^ max(lengths)).bit_length()
        inner = inner_sums(self.terms, lambda x: x.length >= self.length >> bits << bits)
        return _restored, (inner, kind, *arguments)

    @override
    def _text(self) -> str:
        last = [(self.constant, None)] if self.constant or not self.count else []
        text = abridged([*self.written_out(), *last], " ", show=_signed)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    @property
    def terms(self) -> Terms:
        return self.shared[: self.count]

    def written_out(self) -> Terms:
        """Its terms without inner sums; `merged`, if two of a like length were added."""
        if self.length == self.count:
            return self.terms
        inner = inner_sums(self.terms, lambda part: True)
        terms = opened(self.terms, inner)
        for part in (self, *inner):
            lengths = sorted(x.length for _, x in part.terms if type(x) is Sum)
            if len(lengths) > 1 and 4 * lengths[-2] > lengths[-1]:
                return merged(terms)
        return terms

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
        parts = opened(parts, inner_sums(parts, flat.may_write_out))
        for factor, term in parts:
            if type(term) is Sum:
                terms.add(weight * factor, flat.integer(term))
            else:
                term._add_to(terms, weight * factor, flat)

    def _fingerprint(self) -> Sequence[object]:
        return "sum", self.constant, *(part for term in self.written_out() for part in term)


class FractionalSum(Sum):
    """Its weights and constant may be `Fraction`s, and its terms may have fractions as labels.
    Whatever takes it as an operand scales it to integers: see `scaling.py`."""

    __slots__ = ("kind",)
    _is_fractional = True

    def __init__(
        self, shared: Terms, count: int, constant: Any, kind: type, length: int = 0
    ) -> None:
        super().__init__(shared, count, constant, length)
        self.kind = kind

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced(
            FractionalSum, self.terms, self.count, self.constant, self.kind, self.length
        )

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
        printed = sorted(str(label) for x in self._operands for label in x._labels or ())
        return *super()._fingerprint(), *printed


def _restored(inner: list[Sum], kind: type[Sum], *arguments: Any) -> Sum:
    return kind(*arguments)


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
        return FractionalSum([], 0, exact(number.value), kind)
    for label in number._labels or ():
        exact(label)  # refuses NaN now, while the traceback still shows the user's line
    return FractionalSum([(1, number)], 1, 0, kind)


def _combined(
    terms: Terms, count: int, constant: Any, length: int, first: type, second: type
) -> Sum:
    if first is second is int:
        return Sum(terms, count, constant, length)
    from csp.expressions.rationals import mixture

    kind = first if first is second else mixture([first, second])
    return FractionalSum(terms, count, constant, kind, length)


def _as_term(total: Sum) -> tuple[Any, Sum]:
    """The sum without its constant, as a weight and an inner sum of integers that have no common
    divisor. The weight then tells whether a fraction of the sum is whole."""
    if total.kind is not int:
        unit, terms = in_whole_steps(total.terms)
    elif abs(total.shared[0][0]) == 1:
        is_ready = type(total) is Sum and not total.constant
        return 1, total if is_ready else Sum(total.shared, total.count, 0, total.length)
    else:
        unit = math.gcd(*(weight for weight, _ in total.terms)) or 1
        terms = total.terms if unit == 1 else [(weight // unit, x) for weight, x in total.terms]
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


def merged(terms: Terms) -> Terms:
    """The same sum, with each term once."""
    found: dict[int, tuple[Any, Expression]] = {}
    for term in terms:
        key = id(term[1])
        found[key] = (found[key][0] + term[0], term[1]) if key in found else term
    return list(found.values())


def add(first: Any, second: Any) -> Sum:
    left, right = as_sum(first), as_sum(second)
    if right.length > SHORT and right.length > left.length:
        left, right = right, left
    length = left.length + right.length
    terms: Terms
    if right.length > LONG or 4 * right.length > left.length > LONG:
        terms, count = [_as_term(left), _as_term(right)], 2
    elif right.count > SHORT and 4 * right.count > left.count == left.length:
        # Adding sums to themselves over and over would otherwise double the list each time.
        terms = merged(left.terms + right.terms)
        count = length = len(terms)
    elif left.length > LONG and left.count > BLOCK and right.count:
        terms, count = [_as_term(left), *right.terms], 1 + right.count
    else:
        terms = extended(left.shared, left.count, right.terms) if right.count else left.shared
        count = left.count + right.count
    return _combined(terms, count, left.constant + right.constant, length, left.kind, right.kind)


def scale(thing: Any, factor: Any, kind: type = int) -> Sum:
    """`factor` is an `int`, or a `Fraction` that the user wrote as a number of type `kind`."""
    if type(thing) is Var and kind is int and not thing.domain.labels:
        return Sum([(factor, thing)], 1, 0)
    old = as_sum(thing)
    given = [_as_term(old)] if old.length > LONG and old.count > 1 else old.terms
    terms, constant = [(w * factor, term) for w, term in given], old.constant * factor
    if old.kind is kind is int:
        return Sum(terms, len(terms), constant, old.length)
    if constant.denominator > 1 or any(w.denominator > 1 or x._labels for w, x in terms):
        return _combined(terms, len(terms), constant, old.length, old.kind, kind)
    return Sum([(int(w), term) for w, term in terms], len(terms), int(constant), old.length)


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
