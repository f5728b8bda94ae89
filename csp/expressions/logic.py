"""Not, and, or, exclusive or, and implication."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, overload

from csp._override import override
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import ARRAYS, extended, operand_text
from csp.expressions.nesting import is_nested, is_pandas, is_var_array
from csp.expressions.truths import as_constraint, as_constraints
from csp.expressions.values import abridged

if TYPE_CHECKING:
    from csp.arrays.var_array import VarArray
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


class Not(BuiltIn):
    __slots__ = ("inner",)
    _binding = 8

    def __init__(self, inner: Constraint) -> None:
        self.inner = inner
        self.scope = (inner,)

    @override
    def _text(self) -> str:
        return "~" + operand_text(self.inner, 8)

    @override
    def __invert__(self) -> Constraint:
        return self.inner

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return not values[0]

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        opposite = self.inner._opposite() if flat.is_total(self.inner) else None
        if opposite is None:
            super()._enforce(flat, condition)
        else:
            opposite._enforce(flat, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.negation(flat.literal(self.inner))

    def _fingerprint(self) -> Sequence[object]:
        return "not", self.inner


class Chain(BuiltIn):
    """`a op b op c ...`, kept flat so that a long one is neither quadratic nor deep."""

    __slots__ = ("count", "shared")
    symbol = name = ""

    def __init__(self, shared: list[Constraint], count: int) -> None:
        self.shared = shared  # only its first `count` members are this chain's: see `extended`
        self.count = count

    @classmethod
    def of(cls, things: Any) -> Self:
        members = as_constraints(things)
        return cls(members, len(members))

    @classmethod
    def joining(cls, first: Any, second: Any) -> Self:
        left, right = (
            x if isinstance(x, cls) else cls([as_constraint(x)], 1) for x in (first, second)
        )
        if right.count > max(left.count, 16):
            left, right = right, left
        return cls(extended(left.shared, left.count, right.members), left.count + right.count)

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.members, self.count)

    @override
    def _text(self) -> str:
        text = abridged(self.members, f" {self.symbol} ", show=lambda each: operand_text(each, 5))
        return text or str(self.holds([]))

    @property
    def members(self) -> list[Constraint]:
        return self.shared[: self.count]

    @property
    @override
    def scope(self) -> tuple[Constraint, ...]:  # type: ignore[override]
        return tuple(self.members)

    def _fingerprint(self) -> Sequence[object]:
        return self.name, *self.members


class And(Chain):
    __slots__ = ()
    symbol, name = "&", "all_of"
    _binding = 4

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return all(values)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        for member in self.members:
            flat.require(member, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.all_of(list(map(flat.literal, self.members)))


class Or(Chain):
    __slots__ = ()
    symbol, name = "|", "any_of"
    _binding = 2

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return any(values)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        """An implication among the members joins the clause, and needs no Boolean."""
        literals: list[FlatVar] = []
        for member in self.members:
            if isinstance(member, Implies):
                premise = member.premise
                parts = premise.members if isinstance(premise, And) else [premise]
                literals += (flat.program.negation(flat.literal(part)) for part in parts)
                member = member.conclusion
            literals.append(flat.literal(member))
        flat.program.add_clause(literals, condition)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.any_of(list(map(flat.literal, self.members)))


class Xor(Chain):
    __slots__ = ()
    symbol, name = "^", "xor"
    _binding = 3

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return sum(values) % 2 == 1

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.parity(list(map(flat.literal, self.members)))


class Implies(BuiltIn):
    __slots__ = ("conclusion", "premise")

    def __init__(self, premise: Constraint, conclusion: Constraint) -> None:
        self.premise, self.conclusion = self.scope = (premise, conclusion)

    @override
    def _text(self) -> str:
        return f"implies({self.premise}, {self.conclusion})"

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return bool(values[1] or not values[0])

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        premise = flat.literal(self.premise)
        if condition is not None:
            premise = flat.program.all_of([condition, premise])
        flat.require(self.conclusion, premise)

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        denial = flat.program.negation(flat.literal(self.premise))
        return flat.program.any_of([denial, flat.literal(self.conclusion)])

    def _fingerprint(self) -> Sequence[object]:
        return "implies", *self.scope


@overload
def implies(premise: VarArray, conclusion: Any) -> Any: ...
@overload
def implies(premise: object, conclusion: Any) -> Constraint: ...
def implies(premise: Any, conclusion: Any) -> Any:
    """If the premise holds, so does the conclusion. A list stands for all of its members.

    An array of premises gives an array of implications, cell by cell.
    """
    if is_pandas(premise) and not is_var_array(conclusion):
        raise TypeError(
            "for implications cell by cell, write `csp.implies(csp.VarArray(premises), ...)`; for "
            "one with all the premises, `csp.implies(csp.all_of(premises), ...)`"
        )
    if is_var_array(premise) or getattr(premise, "ndim", False):
        return ARRAYS["broadcast"](implies, premise, conclusion)
    first, second = (And.of(x) if is_nested(x) else as_constraint(x) for x in (premise, conclusion))
    return Implies(first, second)


def all_of(*constraints: Any) -> Constraint:
    """Every one of the constraints holds: `a & b & ...`."""
    return And.of(constraints)


def any_of(*constraints: Any) -> Constraint:
    """At least one of the constraints holds: `a | b | ...`."""
    return Or.of(constraints)
