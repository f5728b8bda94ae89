"""Tasks: variables for something that takes time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from csp._override import override
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.logic import implies
from csp.expressions.operands import as_number
from csp.expressions.truths import Truth, as_constraint
from csp.expressions.variables import Variable


class Interval(NamedTuple):
    """The value of a task that is present."""

    start: int
    duration: int
    end: int


class Task(Variable):
    """Occupies the time from `start` up to `end`, if it is `present`.

    Its value is an `Interval`, or None if it is absent. `Model.task` makes one with its variables.
    """

    def __init__(
        self, start: Any, duration: Any, name: str | None = None, *, present: Any = True
    ) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"a task takes a start, a duration and a name, and no end: {name!r}")
        self.start = as_number(start)
        self.duration = as_number(duration)
        if isinstance(self.duration, Constant) and self.duration.value < 0:
            raise ModelError(f"the duration of {name or 'a task'} is negative: {duration}")
        self.end = self.start + self.duration
        self.present = as_constraint(present)
        super().__init__([self.start, self.duration, self.present], name)

    @override
    def __repr__(self) -> str:
        return self.name or f"Task({self.start}, {self.duration})"

    @override
    def decode(self, values: Sequence[Any]) -> Interval | None:
        start, duration, present = values
        return Interval(start, duration, start + duration) if present else None

    def before(self, other: Task, *, gap: Any = 0) -> Constraint:
        """It ends at least `gap` before the other starts, unless one of them is absent."""
        ordered: Constraint = self.end + gap <= other.start
        if self._is_required() and other._is_required():
            return ordered
        return implies(self.present & other.present, ordered)

    @property
    def work(self) -> Expression:
        """The duration that it was given, which a task that pauses may exceed."""
        return self.parts[1]

    def _work_in(self, start: Any, duration: Any) -> Any:
        """How much work it does, if it starts then and takes so long."""
        return duration

    def _is_required(self) -> bool:
        return isinstance(self.present, Truth) and self.present.value

    @override
    def _identity(self) -> Iterable[Expression]:
        if self._is_required():
            return self.start, self.work
        return self.present, self.present * self.start, self.present * self.work

    def _fingerprint(self) -> Sequence[object]:
        return "task", self.start, self.duration, self.present
