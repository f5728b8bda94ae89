"""Variables: the plain ones that a model hands out, and those that are built from others."""

from __future__ import annotations

import itertools
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.errors import ModelError
from csp.model.expression import Expression, Lookup, expressions
from csp.model.values import ValueSet, abridged

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder

# A serial number tells a variable from any other, also after a trip through pickle.
_serials = itertools.count(int.from_bytes(os.urandom(7)) << 2)


class Variable(Expression):
    """A variable made of other variables. Define `decode` to say which value they stand for."""

    __slots__ = ("name", "parts")

    def __init__(self, parts: Any, name: str | None = None) -> None:
        self.parts = expressions(parts)
        self.name = name

    def decode(self, values: Sequence[Any]) -> Any:
        """This variable's value, given those of its parts in order."""
        raise NotImplementedError(f"{type(self).__name__} must define decode()")

    def __repr__(self) -> str:
        return self.name or f"{type(self).__name__}({abridged(self.parts)})"

    @property
    def _operands(self) -> tuple[Expression, ...]:
        try:
            return self.parts
        except AttributeError:
            raise ModelError(f"{type(self).__name__} must call super().__init__(parts)") from None

    @property
    def _labels(self) -> frozenset[Hashable] | None:
        return None

    def _evaluate(self, lookup: Lookup) -> Any:
        return self.decode([part._evaluate(lookup) for part in self._operands])

    def _lower(self, builder: Builder) -> IntVar:
        raise ModelError(f"{self} can be used only in a predicate or a constraint of your own")


class Var(Variable):
    """A variable with a domain of its own, as `Model.var` returns it."""

    __slots__ = ("domain", "index", "serial")

    def __init__(self, domain: ValueSet, name: str | None, index: int) -> None:
        self.parts = ()
        self.name = name
        self.domain = domain
        self.index = index
        self.serial = next(_serials)

    def __repr__(self) -> str:
        return self.name or f"v{self.index}"

    @property
    def _labels(self) -> frozenset[Hashable]:
        return self.domain.labels

    def _evaluate(self, lookup: Lookup) -> Any:
        return lookup(self)

    def _lower(self, builder: Builder) -> IntVar:
        return builder.declared[self.place_in(builder.variables)]

    def place_in(self, variables: Sequence[Var]) -> int:
        if self.index >= len(variables) or variables[self.index].serial != self.serial:
            raise ModelError(
                f"{self} belongs to another model, or was made after this search began"
            )
        return self.index


def leaves(given: Iterable[Expression]) -> Iterator[Expression]:
    """The same expressions, with each variable that is made of others replaced by its parts."""
    for expression in given:
        if isinstance(expression, Variable) and not isinstance(expression, Var):
            yield from leaves(expression._operands)
        else:
            yield expression
