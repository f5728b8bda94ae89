"""`alternative`: a task that can be done in several ways."""

from collections.abc import Iterator, Sequence
from typing import Any

from csp._override import override
from csp.constraints.bases import Global
from csp.constraints.resources import tasks_of
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant
from csp.expressions.flattener import Flattener
from csp.expressions.logic import any_of, implies
from csp.expressions.tasks import Task
from csp.flat.flat_var import FlatVar


class Alternative(Global):
    def __init__(self, task: Task, options: tuple[Task, ...]) -> None:
        super().__init__((task, *options), "alternative", task, options)
        self.task, self.options = task, options

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        task, *options = values
        return [each for each in options if each is not None] == ([] if task is None else [task])

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        for part in self._parts():
            flat.require(part, condition)

    def _parts(self) -> Iterator[Constraint]:
        task = self.task
        yield task.present == sum(option.present for option in self.options)
        by_duration: dict[int, list[Constraint]] = {}
        for option in self.options:
            for own, whole in ((option.start, task.start), (option.duration, task.duration)):
                if own is not whole:
                    yield implies(option.present, own == whole)
            if isinstance(option.duration, Constant):
                by_duration.setdefault(option.duration.value, []).append(option.present)
        if task._is_required() and any(each.work is not each.duration for each in self.options):
            # Redundant, but it lets local search compute a duration that depends on the pauses.
            yield task.duration == sum(each.present * each.duration for each in self.options)
        if sum(map(len, by_duration.values())) == len(self.options):
            # Redundant, but it removes a duration from the task once no option has it.
            yield implies(task.present, task.duration.is_in(list(by_duration)))
            for duration, presences in by_duration.items():
                yield any_of(~task.present, task.duration != duration, presences)

    def _fingerprint(self) -> Sequence[object]:
        return "alternative", *self.scope


def alternative(task: Task, options: Any) -> Constraint:
    """Exactly one of the optional tasks in `options` is present, with the start and duration of
    `task`. If `task` is absent, so are they all."""
    if not isinstance(task, Task):
        raise TypeError(f"alternative takes one task and then its options, not {task!r}")
    ways = tasks_of(options, "alternative")
    if len(required := [each for each in ways if each._is_required()]) > 1:
        raise ModelError(
            f"{required[0]} and {required[1]} are always present, so they cannot be alternatives; "
            "make them with optional=True"
        )
    return Alternative(task, ways)
