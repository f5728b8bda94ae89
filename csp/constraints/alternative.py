"""`alternative`: a task that can be done in several ways."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from csp._override import override
from csp.constraints.bases import Aggregate, Global
from csp.constraints.calendars import PausingTask
from csp.constraints.resources import tasks_of
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.logic import any_of, implies
from csp.expressions.sums import as_sum
from csp.expressions.tasks import Task
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network


class ChosenDuration(Aggregate):
    """The duration of the option that is present, or 0. Its `Call` only describes a whole task's
    duration, so that dispatching can compute that from each option's presence and duration."""

    __slots__ = ("owner",)
    _name = "chosen_duration"

    def __init__(self, options: tuple[Task, ...], owner: str | None) -> None:
        super().__init__(tuple(each.present * each.duration for each in options))
        self.owner = owner

    @override
    def _text(self) -> str:
        return f"{self.owner}.duration" if self.owner else super()._text()

    @override
    def _apply(self, values: list[Any]) -> Any:
        return sum(values)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        duration = flat.number(as_sum(sum(self.arguments)))
        duration.root().is_visible = True  # unlike the sum, it will have the options' least value
        return duration

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], if_absent: int) -> Iterable[Part]:
        return ()

    @staticmethod
    def evaluate(network: "Network", xs: list[FlatVar], if_absent: int) -> "Cell":
        from csp.local.cells import Form
        from csp.local.functions import Product

        total = Form(if_absent)
        for present, duration in zip(network.cells(xs[::2]), network.cells(xs[1::2]), strict=True):
            total.add_term(1, network.add(Product(present, duration))).add_term(-if_absent, present)
        return network.sum(total)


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
        duration = self.task.duration
        is_own = any(each.duration is duration for each in self.options)
        if condition is None and isinstance(duration, Var | ChosenDuration) and not is_own:
            self._describe_duration(flat)

    def _describe_duration(self, flat: Flattener) -> None:
        program, whole, xs = flat.program, flat.number(self.task.duration), []
        for option in self.options:
            xs += [flat.literal(option.present), flat.number(option.duration)]
        shortest = min((x.least() for x in xs[1::2]), default=0)
        program.add_within(whole, shortest, whole.most(), flat.literal(self.task.present))
        program.descriptions.append(Call(ChosenDuration, [*xs, whole], (whole.least(),), True))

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
    ways = options_of(options)
    _check_room_for_pauses(ways, (task,))
    _check_room_for_pauses((task,), ways)
    return Alternative(task, ways)


def options_of(given: Any) -> tuple[Task, ...]:
    options = tasks_of(given, "alternative")
    if len(required := [each for each in options if each._is_required()]) > 1:
        raise ModelError(
            f"{required[0]} and {required[1]} are always present, so they cannot be alternatives; "
            "make them with optional=True"
        )
    return options


def _check_room_for_pauses(tasks: tuple[Task, ...], equals: tuple[Task, ...]) -> None:
    """One of the `equals` lasts as long as one of the `tasks`. If those were given no more time
    than the work takes, then pauses were overlooked, and the best plans might be lost unnoticed."""
    pausing = [each for each in tasks if isinstance(each, PausingTask)]
    if not pausing or not equals:
        return
    allowed = [_values(each.duration) for each in equals]
    most_work = max(max(_values(each.work)[-1:], default=0) for each in tasks)
    if not all(values and values[-1] <= most_work for values in allowed):
        return
    for task in pausing:
        for duration in task._paused_durations(_values(task.start), _values(task.work)):
            if not any(duration in values for values in allowed):
                raise ModelError(
                    f"{task} can last {duration} with its pauses, but {equals[0]} has no room for "
                    "them; give the options their work, calendars and pauses, and make the whole "
                    "task with `model.task(starts, options=options)`"
                )


def _values(x: Expression) -> Sequence[int]:
    """Those of a constant or a variable, ascending; none if they are not listed."""
    if isinstance(x, Constant):
        return [x.value]
    members = x.domain.members if isinstance(x, Var) and not x.domain.labels else None
    if isinstance(members, tuple):
        return sorted(map(int, cast("tuple[int, ...]", members)))
    return members if isinstance(members, range) else []
