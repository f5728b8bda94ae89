"""A read-only window on a running search."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from csp.engine.cells import Cell, ReversibleSet
from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.expressions.expression import Expression
from csp.expressions.variables import Auxiliary, Var

if TYPE_CHECKING:
    from collections.abc import Callable

    from csp.build.built import Built
    from csp.build.problem import Problem
    from csp.solve.results import Statistics


class View:
    """The current domains, cells and statistics, for hooks and branchers."""

    def __init__(
        self, problem: Problem, built: Built, statistics: Callable[[], Statistics]
    ) -> None:
        self._problem, self._built, self._statistics = problem, built, statistics

    @property
    def variables(self) -> tuple[Var, ...]:
        """The model's variables, in the order in which they were made."""
        return tuple(self._built.variables)

    @property
    def depth(self) -> int:
        """How many choices are open."""
        return self._built.store.trail.depth

    @property
    def stats(self) -> Statistics:
        return self._statistics()

    @property
    def propagators(self) -> list[Propagator]:
        return [slot.unwrapped for slot in self._built.store.slots if not slot.is_learned]

    def values(self, x: Expression) -> list[Any]:
        """The values left for `x`. Look at `size` first if they may be very many."""
        return [self._built.codes.decode(code, x) for code in self._var(x).values()]

    def size(self, x: Expression) -> int:
        """How many values are left. For a huge or lazy domain it may count too many."""
        return self._var(x).size()

    def min(self, x: Expression) -> Any:
        return self._built.codes.decode(self._var(x).min, x)

    def max(self, x: Expression) -> Any:
        return self._built.codes.decode(self._var(x).max, x)

    def is_fixed(self, x: Expression) -> bool:
        return self._var(x).is_fixed()

    def cells(self, propagator: Propagator) -> dict[str, Any]:
        """The contents of a propagator's cells and reversible sets, by attribute name."""
        names = [*getattr(propagator, "__mypyc_attrs__", ()), *getattr(propagator, "__dict__", ())]
        contents = {name: _contents(getattr(propagator, name, None)) for name in names}
        return {name: value for name, value in contents.items() if value is not None}

    def _var(self, x: Expression) -> IntVar:
        if not isinstance(x, Var | Auxiliary) and x not in self._built.lowered:
            raise ModelError(f"the search has no domain for {x}; ask about its variables")
        return self._built.var(x)


def _contents(attribute: object) -> Any:
    if isinstance(attribute, Cell):
        return attribute.value
    if isinstance(attribute, ReversibleSet):
        return frozenset(attribute.members())
    if isinstance(attribute, list | tuple) and attribute and _contents(attribute[0]) is not None:
        return tuple(map(_contents, attribute))
    return None
