"""Set variables: one Boolean for each possible member."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from csp._override import override
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.limits import limited
from csp.expressions.logic import Not, all_of, any_of
from csp.expressions.membership import Membership
from csp.expressions.operands import as_expression
from csp.expressions.truths import Truth, as_constraint
from csp.expressions.values import check_label, plain
from csp.expressions.variables import Variable

NEVER = Truth(False)


class SetVar(Variable):
    """A set whose value is a `frozenset`. `Model.set_var` makes one.

    `|`, `&`, `-` and `^` give new sets, and comparisons mean what they do for Python's sets. The
    other side may be a constant set.
    """

    __hash__ = Variable.__hash__

    def __init__(self, members: Mapping[Hashable, Any], name: str | None = None) -> None:
        self.members = {value: as_constraint(is_in) for value, is_in in members.items()}
        super().__init__(list(members.values()), name)

    @override
    def decode(self, values: Sequence[Any]) -> frozenset[Hashable]:
        return frozenset(value for value, is_in in zip(self.members, values, strict=True) if is_in)

    @property
    def size(self) -> Expression:
        """How many members it has."""
        return sum(self.parts, Constant(0))

    def contains(self, item: Any) -> Constraint:
        """`item`, a value or an expression, is a member."""
        x = as_expression(item)
        if not isinstance(x, Constant):
            return any_of(Membership(x, {v: None}) & is_in for v, is_in in self.members.items())
        if x._labels:
            check_label(x.value, self.members, self)
        return self.members.get(x.value, NEVER)

    def is_disjoint(self, other: Any) -> Constraint:
        return all_of(self._pairwise(other, lambda a, b: ~(a & b)).values())

    def _fingerprint(self) -> Sequence[object]:
        return "set", tuple(self.members), *self.parts

    def __contains__(self, item: Any) -> bool:
        raise TypeError(f"for `{item!r} in {self}`, write `{self}.contains({item!r})`")

    def _pairwise(
        self, other: Any, combine: Callable[[Constraint, Constraint], Constraint]
    ) -> dict[Hashable, Constraint]:
        if isinstance(other, SetVar):
            theirs = other.members
        elif isinstance(other, Iterable) and not isinstance(other, str):
            listed = list(limited(other, "members of a set"))
            theirs = dict.fromkeys(sorted(map(plain, listed), key=repr), Truth(True))
            if any(isinstance(value, Expression) for value in theirs):
                raise TypeError(f"a constant set holds no expressions; write `{self}.contains(x)`")
        else:
            raise TypeError(f"{self} is a set, and cannot be combined with {other!r}")
        return {
            value: combine(self.members.get(value, NEVER), theirs.get(value, NEVER))
            for value in self.members | theirs
        }

    @override
    def __or__(self, other: Any) -> SetVar:  # type: ignore[override]
        return SetVar(self._pairwise(other, lambda a, b: a | b), f"({self} | {other})")

    @override
    def __and__(self, other: Any) -> SetVar:  # type: ignore[override]
        return SetVar(self._pairwise(other, lambda a, b: a & b), f"({self} & {other})")

    @override
    def __xor__(self, other: Any) -> SetVar:  # type: ignore[override]
        return SetVar(self._pairwise(other, lambda a, b: a ^ b), f"({self} ^ {other})")

    @override
    def __sub__(self, other: Any) -> SetVar:
        return SetVar(self._pairwise(other, lambda a, b: a & ~b), f"({self} - {other})")

    @override
    def __rsub__(self, other: Any) -> SetVar:
        return SetVar(self._pairwise(other, lambda a, b: b & ~a), f"({other} - {self})")

    __ror__, __rand__, __rxor__ = __or__, __and__, __xor__  # type: ignore[assignment]

    @override
    def __eq__(self, other: Any) -> Constraint:  # type: ignore[override]
        return all_of([self <= other, self >= other])

    @override
    def __ne__(self, other: Any) -> Constraint:  # type: ignore[override]
        return Not(self.__eq__(other))

    @override
    def __le__(self, other: Any) -> Constraint:
        return all_of(self._pairwise(other, lambda a, b: ~a | b).values())

    @override
    def __ge__(self, other: Any) -> Constraint:
        return all_of(self._pairwise(other, lambda a, b: a | ~b).values())

    @override
    def __lt__(self, other: Any) -> Constraint:
        return all_of([self <= other, ~(self >= other)])

    @override
    def __gt__(self, other: Any) -> Constraint:
        return all_of([self >= other, ~(self <= other)])
