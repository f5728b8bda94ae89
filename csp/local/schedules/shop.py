"""Reads a flat program as a shop: operations, the resources that they use, and their lags."""

from collections.abc import Sequence
from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Item, Linear
from csp.flat.program import Program
from csp.local.definitions import is_equation, roots_of
from csp.local.schedules.lags import Lag, Lags
from csp.propagators.all_different.value_removal import NOTHING_EXEMPT
from csp.propagators.scheduling.calendars import Periods

FIELDS: Final = 4  # of a task: start, duration, end and presence
MOST_OWNED: Final = 32  # a constraint on more roots is not about one operation


@final
class Sharing:
    """What a `Call` says of its tasks, if its kind has the static method `sharing`."""

    def __init__(
        self,
        tasks: list[FlatVar],
        setup: Sequence[Sequence[int]] = (),
        demands: Sequence[FlatVar] = (),
        capacity: FlatVar | None = None,
        across: Sequence[FlatVar] = (),
        periods: Periods | None = None,
        is_stock: bool = False,
    ) -> None:
        self.tasks = tasks  # `FIELDS` variables for each. With nothing else, they share a machine.
        self.setup: Final = setup
        self.demands: Final = list(demands)
        self.capacity: Final = capacity
        self.across = list(across)  # the same tasks along a second axis
        self.periods: Final = periods  # of a calendar, which its one task keeps out of
        self.is_stock: Final = is_stock  # its tasks are events, whose presence is their change

    def starts(self) -> list[FlatVar]:
        return open_roots(self.tasks[::FIELDS])

    def sizes(self, rank: int) -> list[FlatVar]:
        """The roots that say whether one task is present, and how large it is."""
        first = FIELDS * rank
        fields = self.tasks[first + 1 : first + 4 : 2] + self.across[first + 1 : first + 4 : 2]
        return open_roots(fields + self.demands[rank : rank + 1])


def open_roots(xs: list[FlatVar]) -> list[FlatVar]:
    return [x.root() for x in xs if not x.is_fixed()]


def gives_an_end(item: Item) -> bool:
    """Whether it computes the end of a task that pauses. Unlike other results, that is a time."""
    return isinstance(item, Call) and getattr(item.kind, "role", "") == "end"


def distinct_times(calls: list[Call], times: set[FlatVar]) -> list[tuple[Call, Sharing]]:
    """Times that must all differ are tasks of one unit, on a machine of their own."""
    one = FlatVar(-1, 1, 1)
    return [
        (call, Sharing([field for x in call.variables for field in (x, one, x, one)]))
        for call in calls
        if getattr(call.kind, "role", "") == "all different" and call.data[1] == NOTHING_EXEMPT
        if (roots := open_roots(call.variables)) and times.issuperset(roots)
    ]


def tie_events_to_tasks(program: Program, sharings: list[Sharing]) -> None:
    """An event at the end of a task whose duration varies is placed with that task's start. As an
    operation of its own, it would seldom fall on the end."""
    by_end: dict[FlatVar, list[FlatVar]] = {}
    for each in sharings:
        if not each.is_stock and each.periods is None:
            for first in range(0, len(each.tasks), FIELDS):
                start, duration, end = each.tasks[first : first + 3]
                if len(set(open_roots([start, duration, end]))) == 3 and end.scale == 1:
                    by_end[end.root()] = [start, duration, end]
    for each in sharings:
        for first in range(0, len(each.tasks) if each.is_stock else 0, FIELDS):
            time = each.tasks[first]
            if time.root() in by_end and time.scale == 1:
                start, duration, end = by_end[time.root()]
                each.tasks[first] = program.view(start, 1, time.offset - end.offset)
                each.tasks[first + 1] = program.view(duration, 1, 1)


def likeness_to_time(tasks: list[FlatVar], costly: set[FlatVar]) -> tuple[int, int]:
    """On a sheet, time runs along the axis that the objective minds, or else the longer one."""
    starts = open_roots(tasks[::FIELDS])
    return len(costly.intersection(starts)), sum([x.high - x.low for x in starts])


@final
class Shop:
    """An operation is known by the first of its start roots, its *leader*."""

    def __init__(self, program: Program, store: Store) -> None:
        items = [*[each for each in program.descriptions if each.is_function], *program.items]
        self.items: Final = [
            item for item in items if not any(x.is_internal for x in roots_of(item))
        ]
        self.store: Final = store
        self.objectives: Final = program.objectives
        self.kept: Final[set[Item]] = set()  # those that every generated schedule satisfies
        self.sharings: Final[list[Sharing]] = []
        self.across: Final[set[FlatVar]] = set()  # the roots that place rectangles sideways
        functions = [item for item in self.items if not gives_an_end(item)]
        results = {x.root() for x in [item.result() for item in functions] if x is not None}
        self.read_resources(program, results)
        starts = {x: x for each in self.sharings for x in each.starts()}
        sizes = {
            x
            for each in self.sharings
            for rank in range(len(each.tasks) // FIELDS)
            for x in each.sizes(rank)
        }
        self.leaders: Final = starts  # by start root
        self.presences: Final[dict[FlatVar, FlatVar]] = {}  # of the starts that follow a leader
        self.join_alternatives()
        no_times = (sizes | results | self.across) - set(starts)
        self.lags = self.connected(Lags(self.items, set(starts), no_times, store).found)
        self.choices: Final = self.free_sizes(sizes, results)
        self.order: Final = self.in_order()  # of the leaders; empty if the lags make a cycle
        self.kept.update([item for lag in self.lags for item in lag.items])
        store.spend(500 * (len(self.lags) + len(self.leaders)))

    def read_resources(self, program: Program, results: set[FlatVar]) -> None:
        calls = [x for x in self.items if isinstance(x, Call) and x.condition is None]
        found: list[tuple[Call, Sharing]] = [
            (call, call.kind.sharing(call.variables, *call.data))
            for call in calls
            if hasattr(call.kind, "sharing") and call.variables
        ]
        found += distinct_times(calls, {x for _, each in found for x in each.starts()})
        tie_events_to_tasks(program, [each for _, each in found])
        for call, each in sorted(found, key=lambda pair: not pair[1].across):
            costly = self.behind_objective(each) if each.across else set()
            if likeness_to_time(each.across, costly) > likeness_to_time(each.tasks, costly):
                each.tasks, each.across = each.across, each.tasks
            xs = [x for x in each.tasks[::FIELDS] + each.across[::FIELDS] if not x.is_fixed()]
            is_plain = all(x.root() not in results and x.scale == 1 for x in xs)
            across = self.across.union(open_roots(each.across[::FIELDS]))
            if is_plain and across.isdisjoint(each.starts()):
                self.sharings.append(each)
                if not each.is_stock:  # an order may leave an event no time at which it fits
                    self.kept.add(call)
                self.across.update(across)
        for each in self.sharings:
            self.across.difference_update(each.starts())

    def behind_objective(self, sheet: Sharing) -> set[FlatVar]:
        """The roots that sums and functions lead to from the objective, as far as the sheet's."""
        fields = sheet.tasks + sheet.across
        stops = set(open_roots(fields[::FIELDS] + fields[1::FIELDS]))
        found = set(open_roots(self.objectives))
        for item in self.items[::-1] * 2:
            roots = [] if isinstance(item, Call) else roots_of(item)
            if any(x in found and x not in stops for x in roots):
                found.update(roots)
        return found

    def join_alternatives(self) -> None:
        """While an option is present, its start equals that of its task: they are one operation."""
        optional = {
            (each.tasks[first].root(), each.tasks[first + 3].literal_key())
            for each in self.sharings
            for first in range(0, len(each.tasks), FIELDS)
            if not each.tasks[first + 3].is_fixed()
        }
        leading: set[FlatVar] = set()
        for item in self.items:
            condition = item.condition
            if condition is None or item.is_reified or not isinstance(item, Linear):
                continue
            item.normalise()
            if item.relation != Relation.EQ or item.total or sorted(item.weights) != [-1, 1]:
                continue
            for own, whole in (item.variables, item.variables[::-1]):
                is_new = own not in self.presences and own not in leading
                if is_new and (own, condition.literal_key()) in optional:
                    leader = self.leaders[own] = self.leaders.setdefault(whole, whole)
                    leading.add(leader)
                    self.presences[own] = condition
                    self.kept.add(item)
                    break

    def connected(self, lags: list[Lag]) -> list[Lag]:
        """The lags that lead to or from a resource. Their times become operations too."""
        heads = {lag.head for lag in lags}
        heads.update([lag.tail for lag in lags if lag.least_gap() > 0 or lag.opposite is not None])
        # Any other tail is a bound from below, such as the earliest of some starts.
        lags = [lag for lag in lags if lag.tail in heads or lag.tail in self.leaders]
        neighbours: dict[FlatVar, list[FlatVar]] = {}
        for lag in lags:
            neighbours.setdefault(lag.tail, []).append(lag.head)
            neighbours.setdefault(lag.head, []).append(lag.tail)
        pending = [*self.leaders, *[lag.tail for lag in lags if lag.opposite is not None]]
        while pending:
            x = pending.pop()
            self.leaders.setdefault(x, x)
            pending += neighbours.pop(x, [])
        return [
            lag
            for lag in lags
            if lag.tail in self.leaders
            and self.leaders[lag.tail] is not self.leaders[lag.head]
            and not any(x in self.leaders for x in lag.rest)
        ]

    def free_sizes(self, sizes: set[FlatVar], results: set[FlatVar]) -> set[FlatVar]:
        """The decisions that set sizes. They must not just follow the objective, which is blind to
        the room that they take."""
        free, defined = set(sizes), set(results)
        for item in self.items:
            if item.is_reified and item.condition is not None:
                defined.add(item.condition.root())
            elif isinstance(item, Linear) and is_equation(item):
                roots = roots_of(item)
                defined.update([x for x in roots if not x.is_zero_one()])
                if not sizes.isdisjoint(roots):
                    free.update(roots)
        return {x for x in free if x.is_decision and x not in defined}

    def in_order(self) -> list[FlatVar]:
        """To break cycles it gives up the conditional lags, and then those that lead back in time.
        The evaluator judges those like any other constraint."""
        count = len(set(self.leaders.values()))
        if len(self.sorted_leaders()) < count:
            self.lags = [lag for lag in self.lags if lag.opposite is not None or not lag.escapes]
        if len(self.sorted_leaders()) < count:
            tails = {lag.tail for lag in self.lags}
            self.lags = [
                lag
                for lag in self.lags
                if lag.opposite is not None or lag.head not in tails or lag.least_gap() >= 0
            ]
        order = self.sorted_leaders()
        return order if len(order) == count else []

    def sorted_leaders(self) -> list[FlatVar]:
        """Each after its predecessors. It leaves out those on a cycle, or behind one."""
        waits = dict.fromkeys(self.leaders.values(), 0)
        successors: dict[FlatVar, list[FlatVar]] = {}
        for lag in self.lags:
            self.store.spend(30)
            if lag.opposite is None:
                waits[self.leaders[lag.head]] += 1
                successors.setdefault(self.leaders[lag.tail], []).append(self.leaders[lag.head])
        order: list[FlatVar] = []
        pending = sorted([x for x in waits if not waits[x]], key=lambda x: -x.index)
        while pending:
            order.append(pending.pop())
            for head in successors.get(order[-1], []):
                waits[head] -= 1
                if not waits[head]:
                    pending.append(head)
        return order

    def owners(self) -> dict[FlatVar, FlatVar]:
        """The leader of each root that belongs to one operation, such as its choice of machine."""
        owners = dict(self.leaders)
        for each in self.sharings:
            for rank, start in enumerate(each.tasks[::FIELDS]):
                sideways = open_roots(each.across[FIELDS * rank : FIELDS * rank + 1])
                for x in [] if start.is_fixed() else each.sizes(rank) + sideways:
                    owners.setdefault(x, self.leaders[start.root()])
        for lag in self.lags:
            for x in lag.rest:
                owners.setdefault(x, self.leaders[lag.tail])
        judged = [roots_of(item) for item in self.items if item not in self.kept]
        for roots in judged[::-1] + judged + judged[::-1]:
            self.store.spend(20 + 5 * len(roots))
            leaders = {owners[x] for x in roots if x in owners}
            if len(leaders) == 1 and len(roots) <= MOST_OWNED:
                owners.update(dict.fromkeys(roots, leaders.pop()))
        return owners
