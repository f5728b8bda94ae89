"""Ties a shop's operations to the cells of a network."""

from collections.abc import Callable
from itertools import product
from math import prod
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.program import Program
from csp.local.cells import Cell, Decision, Form
from csp.local.functions import Product
from csp.local.neighbourhood import Neighbourhood
from csp.local.network import Network, Test
from csp.local.schedules.generation import Scheme
from csp.local.schedules.lags import Lag
from csp.local.schedules.operations import Arc, Operation, Start, excess_of
from csp.local.schedules.resources import Machine, OpenTime, Pool, Resource, Sheet, Stock, Use
from csp.local.schedules.shop import FIELDS, Sharing, Shop

NOBODY: Final = -1  # the owner of a constant
SEVERAL: Final = -2
MOST_CHOICES: Final = 64  # of one operation
MOST_MODES: Final = 1000  # that are tried for one operation


def wired(program: Program, store: Store, test_of: Callable[[Any], Test | None]) -> "Wiring | None":
    """None if the program is no schedule."""
    shop = Shop(program, store)
    if not shop.order:
        return None
    judged = program.outline()
    judged.items = shop.items
    moved = Neighbourhood([*shop.leaders, *shop.across, *shop.choices], [*shop.kept])
    return Wiring(shop, Network(judged, store, test_of, [moved]))


@final
class Wiring:
    def __init__(self, shop: Shop, network: Network) -> None:
        self.shop: Final = shop
        self.network: Final = network
        self.constants: Final[dict[int, Cell]] = {}
        self.totals: Final[list[Cell]] = []  # the gaps and escapes that are not constant
        self.operations: Final = [Operation(index) for index in range(len(shop.order))]
        self.by_leader: Final = dict(zip(shop.order, self.operations, strict=True))
        for root, leader in shop.leaders.items():
            self.add_start(self.by_leader[leader], root)
        resources = [self.resource(each) for each in shop.sharings]
        for lag in shop.lags:
            self.add_arc(lag)
        self.scheme: Final = Scheme(
            network.evaluator, network.objective, self.operations, resources
        )
        self.decisions: Final[dict[FlatVar, Decision]] = {}  # all that a schedule assigns
        self.assign_cells()
        for operation in self.operations:
            self.list_modes(operation)

    def operation_of(self, start: FlatVar) -> Operation:
        return self.by_leader[self.shop.leaders[start.root()]]

    def constant(self, value: int) -> Cell:
        if value not in self.constants:
            self.constants[value] = self.network.sum(Form(value))
        return self.constants[value]

    def total(self, terms: dict[FlatVar, int], constant: int) -> Cell:
        form = Form(constant)
        for x, weight in terms.items():
            self.network.add_to(form, weight, x)
        if not form.cells:
            return self.constant(form.constant)
        self.totals.append(self.network.plain(form))
        return self.totals[-1]

    def add_start(self, operation: Operation, root: FlatVar) -> None:
        presence = self.shop.presences.get(root)
        present = self.constant(1) if presence is None else self.network.cell(presence)
        operation.starts = append(operation.starts, Start(self.network.decision(root), present))
        if presence is None:
            operation.earliest = operation.release = root.low
            operation.latest = root.high

    def resource(self, sharing: Sharing) -> Resource:
        network, tasks, across = self.network, sharing.tasks, sharing.across
        count = len(tasks) // FIELDS
        resource: Resource
        if across:
            resource = Sheet(count)
        elif sharing.periods is not None:
            resource = OpenTime(sharing.periods)
        elif sharing.capacity is not None and sharing.is_stock:
            is_fixed = [x.is_fixed() for x in tasks[::FIELDS]]
            resource = Stock(is_fixed, network.cell(sharing.capacity))
        elif sharing.capacity is not None:
            resource = Pool(count, network.cell(sharing.capacity))
        else:
            shortest = min([x.least() for x in tasks[1::FIELDS]])
            resource = Machine(count, max(shortest, 1), sharing.setup)
        for rank in range(count):
            network.evaluator.store.spend(300)
            start, length, _, present = tasks[FIELDS * rank : FIELDS * (rank + 1)]
            size = network.cell(sharing.demands[rank]) if sharing.demands else self.constant(1)
            if across:
                _, width, _, is_there = across[FIELDS * rank : FIELDS * (rank + 1)]
                size = network.add(Product(network.cell(width), network.cell(is_there)))
            if start.is_fixed():
                operation, offset = Operation(len(self.operations)), start.least()
                self.operations.append(operation)
            else:
                operation, offset = self.operation_of(start), start.offset
            use = Use(resource, rank, offset, network.cell(length), network.cell(present), size)
            operation.uses = append(operation.uses, use)
            if across and across[FIELDS * rank].root() in self.shop.across:
                left = across[FIELDS * rank]
                use.across, use.shift = network.decision(left), left.offset
            elif across:
                use.shift = across[FIELDS * rank].least()
        return resource

    def add_arc(self, lag: Lag) -> None:
        self.network.evaluator.store.spend(300)
        tail, head, opposite = (
            self.operation_of(lag.tail),
            self.operation_of(lag.head),
            lag.opposite,
        )
        gap = self.total(lag.rest, lag.constant)
        escape = self.total(dict.fromkeys(lag.escapes, 1), 0)
        if opposite is None:
            head.arcs = append(head.arcs, Arc(tail.index, gap, gap, escape))
            tail.successors = append(tail.successors, head.index)
        else:
            lead = self.total(opposite.rest, opposite.constant)
            head.rivals = append(head.rivals, Arc(tail.index, gap, lead, escape))
            tail.rivals = append(tail.rivals, Arc(head.index, lead, gap, escape))

    def assign_cells(self) -> None:
        """Find the operation that each cell belongs to, and whether it depends on a time."""
        shop, cells = self.shop, self.network.evaluator.cells
        owners, is_timed = [NOBODY] * len(cells), [False] * len(cells)
        read = {source.index for cell in cells for source in cell.inputs}
        leaders = shop.owners()
        capacities = [each.capacity.root() for each in shop.sharings if each.capacity is not None]
        for root, decision in self.network.decisions.items():
            owners[decision.index], is_timed[decision.index] = SEVERAL, root in shop.leaders
            owner = self.by_leader[leaders[root]] if root in leaders else None
            if root in shop.leaders or root in shop.across:
                owners[decision.index] = SEVERAL if owner is None else owner.index
            elif owner is not None and len(owner.choices) < MOST_CHOICES:
                owners[decision.index] = owner.index
                owner.choices = append(owner.choices, decision)
            else:
                if decision.index not in read and root not in capacities and not decision.is_owned:
                    continue  # it only orders two operations, and the engine will see which way
                self.scheme.others = append(self.scheme.others, decision)
                if root in capacities:
                    self.network.evaluator.assign(decision, decision.high)
            self.decisions[root] = decision
        # A cell that is neither read nor a variable's value is a constraint.
        read.update([cell.index for form in self.network.forms.values() for cell in form.cells])
        read.update([cell.index for cell in [*self.network.copies.values(), *self.totals]])
        for cell in cells:
            self.network.evaluator.store.spend(30 + 10 * len(cell.inputs))
            index: int = cell.index
            for source in cell.inputs:
                is_timed[index] = is_timed[index] or is_timed[source.index]
                if owners[source.index] not in (NOBODY, owners[index]):
                    owners[index] = owners[source.index] if owners[index] == NOBODY else SEVERAL
            is_rule = is_timed[index] and index not in read
            if owners[index] == SEVERAL:
                self.scheme.has_side_rules = self.scheme.has_side_rules or is_rule
            elif owners[index] != NOBODY:
                operation = self.operations[owners[index]]
                if is_rule:
                    operation.rules = append(operation.rules, cell)
                elif not is_timed[index]:
                    operation.own = append(operation.own, cell)
        for operation in self.operations:
            self.mark_timed(operation, is_timed)

    def mark_timed(self, operation: Operation, is_timed: list[bool]) -> None:
        for use in operation.uses:
            use.is_timed = any(is_timed[x.index] for x in [use.length, use.present, use.size])
            operation.is_timed = operation.is_timed or use.is_timed
        for arc in [*operation.arcs, *operation.rivals]:
            if is_timed[arc.gap.index]:
                self.operations[arc.other].is_timed = True
        operation.is_timed = operation.is_timed or len(operation.rules) > 0

    def list_modes(self, operation: Operation) -> None:
        """The values of its choices that break none of its own constraints."""
        evaluator, choices = self.network.evaluator, list(operation.choices)
        evaluator.store.spend(200)
        evaluator.keep()
        modes: list[list[int]] = []
        for values in candidates(choices):
            evaluator.store.spend(50 + 10 * len(choices))
            for place, value in enumerate(values):
                evaluator.assign(choices[place], value)
            evaluator.settle()
            if not excess_of(operation.own):
                modes.append(values + self.reaches(operation))
            evaluator.undo()
        modes = modes or [[int(each.value) for each in choices] + self.reaches(operation)]
        operation.modes = vec[vec[i64]]([vec[i64](values) for values in modes])
        self.scheme.set_mode(operation, 0)
        evaluator.keep()

    def reaches(self, operation: Operation) -> list[int]:
        """By bisection, how far each of its rectangles may lie to the right."""
        evaluator, reaches = self.network.evaluator, list[int]()
        for use in operation.uses:
            across = use.across
            if across is not None:
                first, last = across.low, across.high
                while first < last:
                    middle = (first + last + 1) >> 1
                    evaluator.assign(across, across.nearest(middle))
                    evaluator.settle()
                    if excess_of(operation.own):
                        last = middle - 1
                    else:
                        first = middle
                evaluator.assign(across, across.low)
                reaches.append(first)
        return reaches


def candidates(choices: list[Decision]) -> list[list[int]]:
    """Values for the choices. Of many Booleans at most one is true, and of a wide range only some
    values are taken."""
    flags = [place for place, x in enumerate(choices) if x.low == 0 and x.high == 1]
    flags = flags if len(flags) > 3 else []
    counts = [1 if place in flags else int(x.size()) for place, x in enumerate(choices)]
    while prod(counts) * (len(flags) + 1) > MOST_MODES and max(counts) > 1:
        counts[counts.index(max(counts))] //= 2
    ranges = [
        [int(x.member(k * (int(x.size()) - 1) // max(count - 1, 1))) for k in range(count)]
        for x, count in zip(choices, counts, strict=True)
    ]
    return [
        [1 if place == chosen else value for place, value in enumerate(values)]
        for chosen in [*flags, -1]
        for values in product(*ranges)
    ]
