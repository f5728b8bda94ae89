"""Fills in a ring's screen by trying single changes in the evaluator. So it does not matter how
the model has written its costs and the limits of its vehicles."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from csp.local.cells import ANY_VALUE, Cell, Shape, Sum
from csp.local.evaluator import ENTRY, Evaluator
from csp.local.functions import Lookup
from csp.local.sequences.followers import Label, Level
from csp.local.sequences.ring import FAR, Knapsack, Ring
from csp.local.sequences.selectors import Selector

MISSING: Final = 1 << 62  # the cost of an arc that no solution has, until the penalty is known
MOST_SHEETS: Final = 12  # of costs, for vehicles that differ; any others share the first
Sheet = list[int]


@final
class Prober:
    def __init__(
        self,
        evaluator: Evaluator,
        objective: Cell,
        ring: Ring,
        labels: list[Label],
        levels: list[Level],
    ) -> None:
        self.evaluator: Final = evaluator
        self.objective: Final = objective
        self.ring: Final = ring
        self.nodes: Final[int] = ring.nodes
        self.stops: Final[list[int]] = list(ring.stops)
        self.labels: Final = labels
        self.levels: Final = levels
        self.successors: list[Selector] = []
        self.predecessors: list[Selector] = []
        self.is_open: list[bool] = []  # by arc
        self.has_costs = False  # the objective depends on the arcs between stops
        self.typical = 0.0  # the cost of an arc, beyond the cheapest ways out and in
        self.closeness: Sheet = []

    def fill(
        self, successors: list[Selector], predecessors: list[Selector], banned: set[int]
    ) -> bool:
        """Returns whether the costs are small enough for the screen."""
        ring, nodes = self.ring, self.nodes
        self.successors, self.predecessors = successors, predecessors
        self.evaluator.store.spend(60 * nodes * nodes)
        self.is_open = [self.allows(arc // nodes, arc % nodes) for arc in range(nodes * nodes)]
        for arc in banned:
            self.is_open[arc] = False
        sheets = self.probe_vehicles()
        self.closeness = self.reduced(sheets[0])
        self.has_costs = self.typical > 0
        if not self.has_costs and (guide := self.guide()):
            # The objective is blind to the order, so the screen prefers arcs that use up little.
            scale = 1 + 2 * max([abs(gain) for gain in guide])
            sheets = [
                [blended(cost, scale, guide[arc]) for arc, cost in enumerate(each)]
                for each in sheets
            ]
            self.closeness = self.reduced(sheets[0])
        dearest = max([abs(cost) for each in sheets for cost in each if cost != MISSING] + [1])
        penalty = 8 * int(ring.slots) * dearest
        if 8 * int(ring.slots) * penalty > int(FAR):
            return False
        ring.penalty = penalty
        for each in sheets:
            ring.costs = extend(ring.costs, [min(cost, penalty) for cost in each])
            for stop in self.stops:  # leaving out a stop is worse than one missing arc
                if each[stop * nodes + stop] == MISSING:
                    ring.costs[len(ring.costs) - len(each) + stop * nodes + stop] = penalty * 3 // 2
        return True

    def is_depot(self, node: int) -> bool:
        return self.ring.has_depot and node == self.ring.node_at[self.nodes]

    def allows(self, tail: int, head: int) -> bool:
        if not self.is_depot(tail) and not self.successors[tail].allows(head):
            return False
        return not self.predecessors or self.predecessors[head].allows(tail)

    # Costs

    def row(self, total: Cell, weights: dict[Cell, int], tail: int) -> Sheet:
        """What each arc from the tail adds to the total. One arc alone makes no tour, so bounds cut
        the sums on the way; what they cut off is counted too."""
        evaluator, selector = self.evaluator, self.successors[tail]
        mark, before, old = evaluator.mark(), int(total.value), selector.value()
        costs = [MISSING] * self.nodes
        for head in range(self.nodes):
            if not self.is_open[tail * self.nodes + head]:
                continue
            if selector.allows(head):
                selector.change(evaluator, old, head)
            if self.predecessors:
                self.predecessors[head].reset(evaluator, tail)
            evaluator.settle()
            costs[head] = int(total.value) - before
            for place in range(mark, evaluator.mark(), ENTRY):
                if evaluator.trail[place] >= 0:
                    cell = evaluator.cells[evaluator.trail[place]]
                    if cell.excess != evaluator.trail[place + 2]:
                        costs[head] += weights.get(cell, 0) * int(
                            cell.excess - evaluator.trail[place + 2]
                        )
            evaluator.undo_to(mark)
        if self.is_depot(tail):
            return costs
        least = min(costs)
        return [cost if cost == MISSING else cost - least for cost in costs]

    def sheet(self, total: Cell, weights: dict[Cell, int]) -> Sheet:
        return [cost for tail in range(self.nodes) for cost in self.row(total, weights, tail)]

    def probe_vehicles(self) -> list[Sheet]:
        """Put all the stops on each vehicle in turn, to see its costs and its limits."""
        ring, evaluator, weights = (
            self.ring,
            self.evaluator,
            weights_in(self.evaluator, self.objective),
        )
        sheets: list[Sheet] = []
        samples: list[list[Sheet]] = []
        evaluator.settle()
        mark = evaluator.mark()
        for start in range(self.nodes, ring.slots):
            for node, selector in enumerate(self.predecessors):
                if ring.has_depot:
                    selector.reset(evaluator, node)  # no route begins here
            is_named = self.serve_all_by(start)
            evaluator.settle()
            if is_named:
                self.find_knapsacks(start, mark)
                self.find_ceilings(start)
            if is_named or not sheets:
                sample = [self.row(self.objective, weights, stop) for stop in self.stops[:3]]
                if sample not in samples and len(sheets) < MOST_SHEETS:
                    samples.append(sample)
                    sheets.append(self.sheet(self.objective, weights))
                if sample in samples:
                    ring.sheets[start] = samples.index(sample) * self.nodes * self.nodes
            evaluator.undo_to(mark)
        return sheets

    def serve_all_by(self, start: int) -> bool:
        """Returns whether the route has a vehicle of its own."""
        ring, is_named = self.ring, False
        for label in self.labels:
            names = {int(label.name(ring, start, stop)) for stop in self.stops}
            self.evaluator.store.spend(10 * self.nodes)
            for stop in self.stops if len(names) == 1 else []:
                x, name, is_named = label.decisions[stop], min(names), True
                if x.contains(name):
                    self.evaluator.assign(x, name)
                elif stop in label.named:
                    ring.barred[(start - self.nodes) * self.nodes + stop] = 1
        return is_named

    # The limits of a vehicle

    def find_knapsacks(self, start: int, mark: i64) -> None:
        """The sums of its stops' demands, which are too high while it has all the stops."""
        ring, evaluator = self.ring, self.evaluator
        label = self.labels[0]
        stop_of: dict[Cell, int] = {label.decisions[x]: x for x in self.stops if x in label.roots}
        name = label.name(ring, start, self.stops[0])
        readers: dict[int, None] = {}
        for x in stop_of:
            is_indexed = len(x.sums_by_value) and x.low <= name <= x.high
            sums = x.sums_by_value[name - x.low] if is_indexed else x.sums
            for place in range(0, len(sums), 2):
                if evaluator.cells[sums[place]].excess:
                    readers[sums[place]] = None
            evaluator.store.spend(5 + len(sums))
        for index in readers:
            cell = evaluator.cells[index]
            assert isinstance(cell, Sum)
            sign = 1 if cell.excess > 0 else -1
            demands = [0] * self.nodes
            is_knapsack = cell.shape == Shape.PLAIN
            for slot in range(len(cell.inputs)):
                x, weight = cell.inputs[slot], sign * int(cell.weights[slot])
                is_pair = cell.values[slot] == ANY_VALUE and x.high - x.low == 1
                weight = -weight if is_pair and name == x.low else weight
                is_counted = x in stop_of and (is_pair or cell.values[slot] == name)
                is_knapsack = is_knapsack and is_counted and weight > 0
                if is_knapsack and x.value == name:
                    demands[stop_of[x]] += weight
            evaluator.store.spend(10 * self.nodes)
            if is_knapsack:
                knapsack = Knapsack(demands, sum(demands) - abs(int(cell.excess)))
                ring.knapsacks[start] = append(ring.knapsacks[start], knapsack)

    def find_ceilings(self, start: int) -> None:
        """Where the level at each stop is bounded by a look-up for its vehicle."""
        for level in self.levels:
            if level.rising is not None:
                highs = [self.ceiling(level.decisions[stop], stop) for stop in self.stops]
                level.rising.ceilings[start] = max(highs)

    def ceiling(self, x: Cell, stop: int) -> int:
        high = int(x.high)
        self.evaluator.store.spend(5 + 2 * len(x.sums))
        for place in range(0, len(x.sums), 2):
            cell = self.evaluator.cells[x.sums[place]]
            if x.sums[place + 1] == 1 and len(cell.inputs) == 2:
                other = cell.inputs[1] if cell.inputs[0] is x else cell.inputs[0]
                is_plain = isinstance(cell, Sum) and cell.shape == Shape.PLAIN
                if (
                    is_plain
                    and isinstance(other, Lookup)
                    and other.subject is self.labels[0].decisions[stop]
                ):
                    high = min(high, int(x.value) + int(cell.high) - int(cell.total))
        return high

    # Which stops are close

    def guide(self) -> Sheet:
        """What each arc uses up of a budget for all the arcs, or else of a time or a load."""
        nodes = self.nodes
        for cell in self.evaluator.cells:
            if isinstance(cell, Sum) and cell is not self.objective and not len(cell.sums):
                legs = [x for x in cell.inputs if isinstance(x, Lookup)]
                if 2 * len(legs) > nodes and legs[0].subject is not None:
                    sheet = self.sheet(cell, weights_in(self.evaluator, cell))
                    if any(0 < cost < MISSING for cost in sheet):
                        return [0 if cost == MISSING else cost for cost in sheet]
        self.evaluator.store.spend(5 * len(self.evaluator.cells))
        sheets = [[int(gain) for gain in each.gains] for each in self.ring.dimensions]
        richest = max(sheets, key=lambda each: len(set(each))) if sheets else []
        return [0 if abs(gain) >= FAR else abs(gain) for gain in richest]

    def reduced(self, sheet: Sheet) -> Sheet:
        """Subtract from each stop's arcs the cheapest way in and out, which every solution pays.
        What remains tells which stops are close, however the objective was written."""
        nodes, costs = self.nodes, list(sheet)
        self.evaluator.store.spend(30 * nodes * nodes)
        medians: list[int] = []
        for is_outward in (False, True):
            for stop in self.stops:
                arcs = [stop * nodes + x if is_outward else x * nodes + stop for x in range(nodes)]
                arcs = [arc for arc in arcs if costs[arc] != MISSING and arc != stop * nodes + stop]
                ordered = sorted([costs[arc] for arc in arcs]) or [0]
                for arc in arcs:
                    costs[arc] -= ordered[0]
                if is_outward:
                    medians.append(ordered[len(ordered) // 2] - ordered[0])
        self.typical = sum(medians) / len(medians)
        return costs

    def nearest(self) -> vec[i64]:
        """For each node, all the stops from the nearest on. A stop's row begins with itself."""
        nodes, costs = self.nodes, self.closeness
        rows: list[int] = []
        for node in range(nodes):
            self.evaluator.store.spend(40 * nodes)
            gaps = [min(costs[node * nodes + x], costs[x * nodes + node]) for x in range(nodes)]
            gaps[node] = -MISSING
            rows += sorted(self.stops, key=gaps.__getitem__)
        return vec[i64](rows)


def weights_in(evaluator: Evaluator, total: Cell) -> dict[Cell, int]:
    """The factor with which each cell counts in a total, through sums of sums."""
    weights = {total: 1}
    for index in range(total.index, -1, -1):
        cell = evaluator.cells[index]
        if cell in weights and isinstance(cell, Sum) and cell.shape == Shape.PLAIN:
            for slot in range(len(cell.inputs)):
                if cell.values[slot] == ANY_VALUE:
                    x = cell.inputs[slot]
                    weights[x] = weights.get(x, 0) + weights[cell] * int(cell.weights[slot])
    evaluator.store.spend(5 * total.index + 20 * len(weights))
    return weights


def blended(cost: int, scale: int, gain: int) -> int:
    return cost if cost == MISSING else cost * scale + gain
