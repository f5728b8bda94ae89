"""What all global constraints, and all functions of whole lists, have in common."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from csp._override import override
from csp.engine.errors import ModelError
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.values import abridged
from csp.flat.flat_var import FlatVar
from csp.flat.items import Item
from csp.flat.program import Program

Expressions = tuple[Expression, ...]
PREFIX = "unchoose_"  # of the names of our own predicates in FlatZinc
# By a predicate's name without the prefix: its signature, and what makes its constraint.
Predicates = dict[str, tuple[str, Callable[..., Constraint]]]
# How `Model.write` states each kind of `Call`. A function of the program, the call's variables and
# its data gives a predicate's name and arguments, or else a simpler item. The result must imply the
# call, and hold wherever the constraint that made the call does.
Forms = dict[type, Callable[..., "tuple[Any, ...] | Item"]]


class Global(BuiltIn):
    """A built-in constraint, which prints as the call that made it.

    `_enforce` states it in simpler items, or as a `Call` of its own class. Lowering then asks that
    class's static method `lower(terms, variables, *data)` for its propagators, and for the
    records of `csp.engine.structure` that describe it.
    """

    def __init__(self, scope: Sequence[Expression], name: str, *arguments: object) -> None:
        self.scope = tuple(scope)
        self._call = (name, arguments or (self.scope,))

    @override
    def _text(self) -> str:
        name, arguments = self._call
        texts = (f"[{abridged(a)}]" if isinstance(a, list | tuple) else str(a) for a in arguments)
        return f"{name}({', '.join(texts)})"

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        raise NotImplementedError


class Aggregate(Expression):
    """A built-in function of a list of expressions."""

    __slots__ = ("arguments",)
    _name = ""

    def __init__(self, arguments: Expressions) -> None:
        self.arguments = arguments

    @override
    def _text(self) -> str:
        return f"{self._name}([{abridged(self.arguments)}])"

    @property
    @override
    def _operands(self) -> Expressions:
        return self.arguments

    def _fingerprint(self) -> Sequence[object]:
        return self._name, *self.arguments


def from_zero(xs: Sequence[Expression], first: int) -> list[Expression]:
    """Places in an array of MiniZinc's that starts at `first`, as places in a list."""
    return [x - first for x in xs]


def at_least_zero(program: Program, x: FlatVar) -> FlatVar:
    return x if x.least() >= 0 else program.function("max", [x, program.constant(0)])


def product_with(program: Program, x: FlatVar, literal: FlatVar) -> FlatVar:
    return x if literal.least() else program.function("*", [x, literal])


def check_lengths(first: Sized, second: Sized) -> None:
    if len(first) != len(second):
        raise ModelError(
            f"arrays that belong together have {len(first)} and {len(second)} elements"
        )


def check_ordered(things: object, name: str) -> None:
    if isinstance(things, set | frozenset):
        raise TypeError(f"{name} depends on the order, which a set does not have; pass a list")


def in_rows(cells: list[int], width: int) -> list[tuple[int, ...]]:
    if width < 1 or len(cells) % width:
        raise ModelError(f"{len(cells)} values do not make rows of {width}")
    return list(zip(*[iter(cells)] * width, strict=True)) if cells else []
