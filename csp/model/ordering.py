"""Lists in order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom
from csp.model.constraint import Constraint, Global, Part
from csp.model.expression import Expression, numbers
from csp.model.logic import all_of
from csp.propagators.lexicographic import Lexicographic

if TYPE_CHECKING:
    from csp.model.builder import Builder

Numbers = tuple[Expression, ...]


class Increasing(Global):
    def __init__(self, xs: Numbers, strict: bool) -> None:
        super().__init__(xs, "increasing", xs, *(["strict=True"] if strict else []))
        self.gap = int(strict)

    def holds(self, values: Sequence[Any]) -> bool:
        return all(a + self.gap <= b for a, b in pairwise(values))

    def propagators(self, builder: Builder) -> list[Constraint]:
        return [a < b if self.gap else a <= b for a, b in pairwise(self.scope)]

    def _literal(self, builder: Builder) -> Atom:
        return builder.literal(all_of(self.propagators(builder)))


def increasing(xs: Any, *, strict: bool = False) -> Constraint:
    """Each of `xs` is at least the one before, or with `strict=True` larger."""
    return Increasing(numbers(xs), bool(strict))


class LexLess(Global):
    def __init__(self, xs: Numbers, ys: Numbers, strict: bool) -> None:
        super().__init__(xs + ys, "lex_less" if strict else "lex_less_equal", xs, ys)
        self.xs, self.ys, self.strict = xs, ys, strict

    def holds(self, values: Sequence[Any]) -> bool:
        xs, ys = list(values[: len(self.xs)]), list(values[len(self.xs) :])
        return xs < ys if self.strict else xs <= ys

    def propagators(self, builder: Builder) -> Iterable[Part]:
        size = min(len(self.xs), len(self.ys))
        strict = self.strict if len(self.xs) == len(self.ys) else len(self.xs) > size
        xs, ys = ([builder.number(x) for x in side[:size]] for side in (self.xs, self.ys))
        yield Lexicographic(xs, ys, strict)

    def _opposite(self) -> Constraint:
        return LexLess(self.ys, self.xs, not self.strict)


def lex_less(xs: Any, ys: Any) -> Constraint:
    """`xs < ys`, as Python compares lists."""
    return LexLess(numbers(xs), numbers(ys), True)


def lex_less_equal(xs: Any, ys: Any) -> Constraint:
    """`xs <= ys`, as Python compares lists."""
    return LexLess(numbers(xs), numbers(ys), False)
