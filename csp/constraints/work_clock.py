"""What else follows for the tasks of a resource that pause over one calendar.

In real time, edge finding and the energy check count closed periods as room for work. So they also
run on the calendar's *work clock*, which stands still during those.
"""

from collections.abc import Iterable, Sequence

from csp.constraints.calendars import Calendar, PausingTask
from csp.constraints.resources import MOST_FOR_EDGE_FINDING
from csp.engine.shifted import Shifted
from csp.expressions.flattener import Flattener
from csp.expressions.tasks import Task
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.scheduling.activities import Activity
from csp.propagators.scheduling.calendars import WorkUntil
from csp.propagators.scheduling.disjunctive import EdgeFinding
from csp.propagators.scheduling.overload import Overload, is_in_range
from csp.propagators.wrappers.back_off import BackOff

FIELDS = 4  # of a task here: its work, which is a positive constant, its end, presence and demand


class OnWorkClock:
    """The kind of `Call` that has the variables of some tasks, and then a capacity."""

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], calendar: Calendar, origin: int) -> Iterable[Part]:
        encoder, periods, made = terms.encoder, calendar._periods, []
        encoder.origin = origin
        zero = min(end.least() for end in xs[1::FIELDS]) - 1  # the time from which the clock counts
        for first in range(0, len(xs) - 1, FIELDS):
            work, end, present, demand = xs[first : first + FIELDS]
            reading = encoder.store.new_var(0, periods.most_work(zero, end.most()))
            yield WorkUntil(encoder.constant(zero), reading, terms.var(end), periods)
            begins, ends = Shifted(reading, -work.least()), Shifted(reading, 0)
            height = encoder.constant(demand.least())
            made.append(Activity(begins, terms.var(work), ends, terms.atom(present), height))
        capacity = encoder.constant(xs[-1].most())
        if capacity.max == 1 and len(made) <= MOST_FOR_EDGE_FINDING:
            yield BackOff(EdgeFinding(made))
        elif is_in_range(made, capacity):
            yield BackOff(Overload(made, capacity))


def describe_work_clocks(
    flat: Flattener,
    tasks: Sequence[Task],
    condition: FlatVar | None,
    demands: Sequence[FlatVar] = (),
    capacity: FlatVar | None = None,
) -> None:
    """Without demands and a capacity, each is 1. Under a condition it adds nothing."""
    groups: dict[Calendar, list[FlatVar]] = {}
    one = flat.program.constant(1)
    for place, task in enumerate(tasks if condition is None else ()):
        if isinstance(task, PausingTask) and task.calendar.closed:
            work, demand = flat.number(task.work), demands[place] if demands else one
            if work.is_fixed() and work.least() > 0 and demand.least() > 0:
                fields = [work, flat.number(task.end), flat.literal(task.present), demand]
                groups.setdefault(task.calendar, []).extend(fields)
    for calendar, xs in groups.items():
        if len(xs) > 2 * FIELDS:
            data = (calendar, flat.program.origin)
            flat.program.descriptions.append(Call(OnWorkClock, [*xs, capacity or one], data, False))
