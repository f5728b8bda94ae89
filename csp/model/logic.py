"""Not, and, or, exclusive or, and implication."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from csp.engine.atom import Atom
from csp.model.constraint import Constraint, Part, as_constraint, as_constraints
from csp.model.expression import extended, is_nested, operand_text
from csp.model.values import abridged

if TYPE_CHECKING:
    from csp.model.builder import Builder


class Not(Constraint):
    __slots__ = ("inner",)
    trusted = True
    _binding = 8

    def __init__(self, inner: Constraint) -> None:
        self.inner = inner
        self.scope = (inner,)

    def _text(self) -> str:
        return "~" + operand_text(self.inner, 8)

    def __invert__(self) -> Constraint:
        return self.inner

    def holds(self, values: Sequence[Any]) -> bool:
        return not values[0]

    def propagators(self, builder: Builder) -> Iterable[Part]:
        opposite = self.inner._opposite() if builder.is_total(self.inner) else None
        yield self._literal(builder) if opposite is None else opposite

    def _literal(self, builder: Builder) -> Atom:
        return ~builder.literal(self.inner)


class Chain(Constraint):
    """`a op b op c ...`, kept flat so that a long one is neither quadratic nor deep."""

    __slots__ = ("count", "shared")
    trusted = True
    symbol = ""

    def __init__(self, shared: list[Constraint], count: int) -> None:
        self.shared = shared  # see `extended`
        self.count = count

    @classmethod
    def of(cls, things: Any) -> Self:
        members = list(as_constraints(things))
        return cls(members, len(members))

    @classmethod
    def joining(cls, first: Any, second: Any) -> Self:
        left, right = (
            x if isinstance(x, cls) else cls([as_constraint(x)], 1) for x in (first, second)
        )
        if right.count > max(left.count, 16):
            left, right = right, left
        return cls(extended(left.shared, left.count, right.members), left.count + right.count)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.members, self.count)

    def _text(self) -> str:
        text = abridged(self.members, f" {self.symbol} ", show=lambda each: operand_text(each, 5))
        return text or str(self.holds([]))

    @property
    def members(self) -> list[Constraint]:
        return self.shared[: self.count]

    @property
    def scope(self) -> tuple[Constraint, ...]:  # type: ignore[override]
        return tuple(self.members)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield builder.literal(self)


class And(Chain):
    __slots__ = ()
    symbol = "&"
    _binding = 4

    def holds(self, values: Sequence[Any]) -> bool:
        return all(values)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        return self.members

    def _literal(self, builder: Builder) -> Atom:
        return builder.conjunction(map(builder.literal, self.members))


class Or(Chain):
    __slots__ = ()
    symbol = "|"
    _binding = 2

    def holds(self, values: Sequence[Any]) -> bool:
        return any(values)

    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield [builder.literal(member) for member in self.members]

    def _literal(self, builder: Builder) -> Atom:
        return ~builder.conjunction(~builder.literal(member) for member in self.members)


class Xor(Chain):
    __slots__ = ()
    symbol = "^"
    _binding = 3

    def holds(self, values: Sequence[Any]) -> bool:
        return sum(values) % 2 == 1

    def _literal(self, builder: Builder) -> Atom:
        so_far, *rest = map(builder.literal, self.members)
        for atom in rest:
            odd = builder.new_literal()
            for a, b, c in ((so_far, atom, ~odd), (so_far, ~atom, odd)):
                builder.add_clause([a, b, c])
                builder.add_clause([~a, ~b, c])
            so_far = odd
        return so_far


class Implies(Constraint):
    __slots__ = ("conclusion", "premise")
    trusted = True

    def __init__(self, premise: Constraint, conclusion: Constraint) -> None:
        self.premise, self.conclusion = self.scope = (premise, conclusion)

    def _text(self) -> str:
        return f"implies({self.premise}, {self.conclusion})"

    def holds(self, values: Sequence[Any]) -> bool:
        return bool(values[1] or not values[0])

    def propagators(self, builder: Builder) -> Iterable[Part]:
        yield [~builder.literal(self.premise), builder.implying(self.conclusion)]

    def _literal(self, builder: Builder) -> Atom:
        literals = [builder.literal(self.premise), ~builder.literal(self.conclusion)]
        return ~builder.conjunction(literals)


def implies(premise: Any, conclusion: Any) -> Constraint:
    """If the premise holds, so does the conclusion. A list stands for all of its members."""
    first, second = (And.of(x) if is_nested(x) else as_constraint(x) for x in (premise, conclusion))
    return Implies(first, second)


def all_of(*constraints: Any) -> Constraint:
    """Every one of the constraints holds: `a & b & ...`."""
    return And.of(constraints)


def any_of(*constraints: Any) -> Constraint:
    """At least one of the constraints holds: `a | b | ...`."""
    return Or.of(constraints)
