"""The ways to declare a model's variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from csp.engine.domain import Domain
from csp.expressions.nesting import flatten
from csp.expressions.values import ValueSet, whole
from csp.expressions.variables import Var

if TYPE_CHECKING:
    from csp.expressions.sets import SetVar
    from csp.expressions.tasks import Task

Values = Iterable[Hashable] | Domain
BOOLEAN = ValueSet([False, True])


class Declaring:
    """The part of a `Model` that makes its variables, and keeps them in order."""

    def __init__(self) -> None:
        self._variables: list[Var] = []

    def var(self, values: Values, name: str | None = None) -> Var:
        """A variable over a range, any iterable of hashable values, or a `Domain`."""
        return self._new(ValueSet(values), name)

    def bool_var(self, name: str | None = None) -> Var:
        """A variable that is False or True. It is a constraint too, and 0 or 1 in arithmetic."""
        return self._new(BOOLEAN, name)

    @overload
    def vars(self, shape: int, values: Values, name: str | None = None) -> list[Var]: ...
    @overload
    def vars(self, shape: Sequence[int], values: Values, name: str | None = None) -> list[Any]: ...
    def vars(self, shape: Any, values: Values, name: str | None = None) -> list[Any]:
        """A list of `shape` variables over the same values; nested for a shape like (9, 9)."""
        sizes = [whole(size, "a shape's size", least=0) for size in flatten(shape)]
        if not sizes:
            raise ValueError("a shape needs at least one size")
        domain = ValueSet(values)

        def block(axis: int, label: str | None) -> Any:
            if axis == len(sizes):
                return self._new(domain, label)
            return [block(axis + 1, label and f"{label}[{i}]") for i in range(sizes[axis])]

        return list(block(0, name))

    def set_var(self, universe: Iterable[Hashable], name: str | None = None) -> SetVar:
        """A variable whose value is any subset of `universe`."""
        from csp.expressions.sets import SetVar

        members = ValueSet(universe).members
        if isinstance(members, Domain):
            raise TypeError("the universe of a set must be listed, so it cannot be a Domain")
        return SetVar({v: self.bool_var(name and f"{name}[{v!r}]") for v in members}, name)

    def task(
        self, starts: Values, duration: Any, name: str | None = None, *, optional: bool = False
    ) -> Task:
        """A task that begins at one of `starts`. `duration` is a number, an expression or a range.

        An optional task has a Boolean, `task.present`.
        """
        from csp.expressions.tasks import Task

        start = self.var(starts, name and f"{name}.start")
        if isinstance(duration, Iterable | Domain):
            duration = self.var(duration, name and f"{name}.duration")
        present = self.bool_var(name and f"{name}.present") if optional else True
        return Task(start, duration, name, present=present)

    def _new(self, domain: ValueSet, name: str | None) -> Var:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a name is a string, not {name!r}; a domain is one argument")
        self._variables.append(Var(domain, name, len(self._variables)))
        return self._variables[-1]
