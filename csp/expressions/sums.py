"""Linear expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.expressions.expression import Constant, Expression, extended, operand_text
from csp.expressions.operands import as_expression, has_fractions, not_an_integer
from csp.expressions.values import abridged
from csp.expressions.variables import Var
from csp.flat.linear_sum import LinearSum

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


Terms = list[tuple[Any, Expression]]  # only a fractional sum has weights that are not `int`
SHORT = 16  # terms; a longer sum is extended or merged, and not copied


class Sum(Expression):
    """`constant` plus weighted terms, none of which is a sum or a constant itself."""

    __slots__ = ("constant", "count", "shared")
    _binding = 5
    kind: type = int  # of its value

    def __init__(self, shared: Terms, count: int, constant: Any) -> None:
        self.shared = shared  # only its first `count` terms are this sum's: see `extended`
        self.count = count
        self.constant = constant

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return Sum, (self.terms, self.count, self.constant)

    @override
    def _text(self) -> str:
        last = [(self.constant, None)] if self.constant or not self.count else []
        text = abridged([*self.terms, *last], " ", show=_signed)
        return text[2:] if text[0] == "+" else "-" + text[2:]

    @property
    def terms(self) -> Terms:
        return self.shared[: self.count]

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
        for factor, term in self.terms:
            term._add_to(terms, weight * factor, flat)

    def _fingerprint(self) -> Sequence[object]:
        return "sum", self.constant, *(part for term in self.terms for part in term)


class FractionalSum(Sum):
    """Its weights and constant may be `Fraction`s, and its terms may have fractions as labels.
    Whatever takes it as an operand scales it to integers: see `scaling.py`."""

    __slots__ = ("kind",)
    _is_fractional = True

    def __init__(self, shared: Terms, count: int, constant: Any, kind: type) -> None:
        super().__init__(shared, count, constant)
        self.kind = kind

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return FractionalSum, (self.terms, self.count, self.constant, self.kind)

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


def _combined(terms: Terms, count: int, constant: Any, first: type, second: type) -> Sum:
    if first is second is int:
        return Sum(terms, count, constant)
    from csp.expressions.rationals import mixture

    kind = first if first is second else mixture([first, second])
    return FractionalSum(terms, count, constant, kind)


def merged(terms: Terms) -> Terms:
    """The same sum, with each term once."""
    found: dict[int, tuple[Any, Expression]] = {}
    for term in terms:
        key = id(term[1])
        found[key] = (found[key][0] + term[0], term[1]) if key in found else term
    return list(found.values())


def add(first: Any, second: Any) -> Sum:
    left, right = as_sum(first), as_sum(second)
    if right.count > max(left.count, SHORT):
        left, right = right, left
    if right.count > SHORT and 4 * right.count > left.count:
        # Adding sums to themselves over and over would otherwise double the list each time.
        terms = merged(left.terms + right.terms)
        count = len(terms)
    else:
        terms, count = extended(left.shared, left.count, right.terms), left.count + right.count
    return _combined(terms, count, left.constant + right.constant, left.kind, right.kind)


def scale(thing: Any, factor: Any, kind: type = int) -> Sum:
    """`factor` is an `int`, or a `Fraction` that the user wrote as a number of type `kind`."""
    if type(thing) is Var and kind is int and not thing.domain.labels:
        return Sum([(factor, thing)], 1, 0)
    old = as_sum(thing)
    terms, constant = [(w * factor, term) for w, term in old.terms], old.constant * factor
    if old.kind is kind is int:
        return Sum(terms, old.count, constant)
    if constant.denominator > 1 or any(w.denominator > 1 or x._labels for w, x in terms):
        return _combined(terms, old.count, constant, old.kind, kind)
    return Sum([(int(w), term) for w, term in terms], old.count, int(constant))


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
