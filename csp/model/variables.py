"""Variables: the plain ones that a model hands out, and those that are built from others."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from csp.engine.errors import ModelError
from csp.model.expression import Expression, Lookup, expressions
from csp.model.linear import Linear
from csp.model.values import ValueSet

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder

MOST_TABULATED = 100_000
# A serial number tells a variable from any other, also after a trip through pickle.
_serials = itertools.count(int.from_bytes(os.urandom(7)) << 2)


class Variable(Expression):
    """A variable made of other variables. Define `decode` to say which value they stand for.

    To branch on it or project onto it is to do so with its parts.
    """

    __slots__ = ("name", "parts")

    def __init__(self, parts: Any, name: str | None = None) -> None:
        self.parts = expressions(parts)
        self.name = name

    def decode(self, values: Sequence[Any]) -> Any:
        """This variable's value, given those of its parts in order."""
        raise NotImplementedError(f"{type(self).__name__} must define decode()")

    def _text(self) -> str:
        return getattr(self, "name", None) or super()._text()

    @property
    def _operands(self) -> tuple[Expression, ...]:
        try:
            return self.parts
        except AttributeError:
            raise ModelError(f"{type(self).__name__} must call super().__init__(parts)") from None

    @property
    def _labels(self) -> frozenset[Hashable] | None:
        return None

    def _apply(self, values: list[Any]) -> Any:
        return self.decode(values)

    def _lower(self, builder: Builder) -> IntVar:
        """Tabulate `decode`, so that the variable can stand wherever a plain one can."""
        from csp.model.tables import table_propagator

        parts: list[IntVar] = []
        read = builder.reader([self], parts)
        if math.prod(x.size() for x in parts) > MOST_TABULATED:
            raise ModelError(
                f"{self} has over {MOST_TABULATED:,} values, which is too many to compare or "
                "compute with; constrain its parts, or use csp.predicate"
            )
        rows = []
        for codes in itertools.product(*(x.values() for x in parts)):
            builder.store.spend(200)
            rows.append((*codes, builder.code(read(list(codes))[0])))
        whole = builder.store.new_listed_var(sorted({row[-1] for row in rows}))
        builder.post(table_propagator([*parts, whole], rows, allowed=True))
        return whole

    def _identity(self) -> Iterable[Expression]:
        """Expressions whose values differ whenever its own value does."""
        return self._operands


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

    _alone = _evaluate

    def _lower(self, builder: Builder) -> IntVar:
        return builder.declared[self.place_in(builder.variables)]

    def _linear(self, builder: Builder) -> Linear:
        x = builder.declared[self.place_in(builder.variables)]
        return Linear({}, x.min) if x.min == x.max else Linear({x: 1})

    def place_in(self, variables: Sequence[Var]) -> int:
        if self.index >= len(variables) or variables[self.index].serial != self.serial:
            raise ModelError(
                f"{self} belongs to another model, or was made after this search began"
            )
        return self.index


class Helper(Expression):
    """An engine variable that stands for nothing in the model."""

    __slots__ = ("var",)

    def __init__(self, var: IntVar) -> None:
        self.var = var

    def __repr__(self) -> str:
        return f"helper{self.var.index}"

    def _lower(self, builder: Builder) -> IntVar:
        return self.var


def leaves(given: Iterable[Expression]) -> Iterator[Expression]:
    """The same expressions, with each variable that is made of others replaced by its parts."""
    for expression in given:
        if isinstance(expression, Variable) and not isinstance(expression, Var):
            yield from leaves(expression._identity())
        else:
            yield expression
