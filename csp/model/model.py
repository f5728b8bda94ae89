"""The model: variables and constraints, collected until a search takes a snapshot of them."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Iterable, Sequence
from typing import Any, overload

from csp.engine.domain import Domain
from csp.model import run
from csp.model.branching import Brancher
from csp.model.constraint import as_constraint
from csp.model.expression import flatten
from csp.model.hooks import Hooks
from csp.model.problem import Problem, Rule
from csp.model.results import Result, Solution
from csp.model.values import ValueSet, whole
from csp.model.variables import Var

Values = Iterable[Hashable] | Domain
BOOLEAN = ValueSet([False, True])


class Model:
    """Declare variables, add constraints, then `solve`, list the `solutions` or `count` them."""

    def __init__(self) -> None:
        self._variables: list[Var] = []
        self._rules: list[Rule] = []

    def __repr__(self) -> str:
        return f"<Model: {len(self._variables)} variables, {len(self._rules)} constraints>"

    def __str__(self) -> str:
        lines = [f"{x} in {x.domain}" for x in self._variables]
        return "\n".join([*lines, *map(repr, self._rules)]) or "an empty model"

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

    def add(self, *constraints: Any, name: str | None = None) -> None:
        """Require constraints, given one by one or in lists and generators, nested at will."""
        self._rules += [
            Rule(name, as_constraint(constraint)) for constraint in flatten(constraints)
        ]

    def solve(
        self,
        *,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
    ) -> Result:
        """Find a solution. When `time_limit` seconds run out first, the status is `UNKNOWN`."""
        return run.solve(self._snapshot(), run.Options(brancher, hooks, time_limit))

    def solutions(
        self,
        *,
        limit: int | None = None,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
    ) -> Generator[Solution, None, None]:
        """Each solution once, lazily. Raises `LimitReached` once `time_limit` seconds have passed
        since this call, the caller's own time included."""
        most = None if limit is None else whole(limit, "limit", least=0)
        return run.solutions(self._snapshot(), run.Options(brancher, hooks, time_limit), most)

    def count(
        self,
        *,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
    ) -> int:
        """The number of solutions. Raises `LimitReached` when time runs out."""
        return run.count(self._snapshot(), run.Options(brancher, hooks, time_limit))

    def _new(self, domain: ValueSet, name: str | None) -> Var:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a name is a string, not {name!r}; a domain is one argument")
        self._variables.append(Var(domain, name, len(self._variables)))
        return self._variables[-1]

    def _snapshot(self) -> Problem:
        return Problem(tuple(self._variables), tuple(self._rules))
