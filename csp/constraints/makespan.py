"""`makespan`: when the last task ends, of those that are present."""

from typing import Any

from csp._override import override
from csp.constraints.bases import Aggregate
from csp.constraints.resources import tasks_of
from csp.engine.atom import Relation
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.tasks import Task
from csp.expressions.values import abridged
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


class Makespan(Aggregate):
    """The arguments are each task's end and its presence."""

    __slots__ = ("tasks",)
    _name = "makespan"

    def __init__(self, tasks: tuple[Task, ...]) -> None:
        super().__init__(tuple(x for task in tasks for x in (task.end, task.present)))
        self.tasks = tasks

    @override
    def _text(self) -> str:
        return f"makespan([{abridged(self.tasks)}])"

    @override
    def _apply(self, values: list[Any]) -> int:
        pairs = zip(values[::2], values[1::2], strict=True)
        return max((int(end) for end, is_present in pairs if is_present), default=0)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        """A maximum, in which an absent task stands for a time that no end lies before."""
        program = flat.program
        ends = flat.numbers(task.end for task in self.tasks)
        flags = [flat.literal(task.present) for task in self.tasks]
        floor = program.constant(min(0, *(end.least() for end in ends)))
        counted = [
            end if flag.least() else program.function("element", [floor, end, flag])
            for end, flag in zip(ends, flags, strict=True)
        ]
        if floor.least() < 0:
            is_any = program.any_of(flags)
            counted.append(program.view(is_any, floor.least(), 0))  # 0 if all are absent
        last = program.function("max", counted)
        for end, flag in zip(ends, flags, strict=True):
            if not flag.is_fixed():  # redundant, but as a precedence it gives the task a tail
                program.add(Linear([1, -1], [end, last], Relation.LE, 0), flag)
        return last


def makespan(tasks: Any) -> Expression:
    """The latest end among the tasks that are present, or 0 if none is."""
    members = tasks_of(tasks, "makespan")
    return Makespan(members) if members else Constant(0)
