"""What follows from the successors of routes, as expressions and as items of the flat program.

None of them holds anything for each pair of stops.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Aggregate, Expressions, Forms
from csp.constraints.count import weight_of
from csp.constraints.element import ArrayElement
from csp.constraints.entries import Row, is_large
from csp.engine.atom import Relation
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, inside_out
from csp.expressions.flattener import Flattener
from csp.expressions.values import abridged
from csp.expressions.variables import Variable, variables_in
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.paths import ArrivalCounts, RisingLevels, SameLast

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network


class Walk(Variable):
    """Follows the stops' successors once, for all the expressions that have it as their operand.

    Its value is two lists by node: how many successors are that node, and the last stop of its
    route. A node from which the successors do not lead to the depot has the depot as its last.
    """

    def __init__(self, onward: Expressions, depot: int, has_vehicles: bool) -> None:
        super().__init__(onward, "routes")
        self.depot, self.has_vehicles = depot, has_vehicles

    @override
    def decode(self, values: Sequence[Any]) -> tuple[list[int], list[int]]:
        depot = self.depot
        after = [*values[:depot], -1, *values[depot:]]
        tails: dict[int, list[int]] = {}
        for tail, head in enumerate(after):
            tails.setdefault(head, []).append(tail)
        lasts = [depot] * len(after)
        pending = [(tail, tail) for tail in tails.get(depot, ())]
        while pending:
            node, last = pending.pop()
            lasts[node] = last
            pending += [(tail, last) for tail in tails.get(node, ())]
        return [len(tails.get(node, ())) for node in range(len(after))], lasts

    def has_rules_on_arcs(self, flat: Flattener) -> bool:
        """Whether the model has rules for each pair of stops, as `served_by` makes. Local search
        then has to read the routes from all the rules on their arcs, and not from a `Plan`."""
        if (self, "has rules on arcs") not in flat.shared:
            flat.shared[self, "has rules on arcs"] = self._finds_rules_on_arcs(flat)
        return bool(flat.shared[self, "has rules on arcs"])

    def _finds_rules_on_arcs(self, flat: Flattener) -> bool:
        successors = {id(x) for part in self.parts for x in variables_in(part)}
        whole_rules, stops, arcs = set(map(id, flat.rules)), len(self.parts), 0
        for part in inside_out(() if self.has_vehicles else flat.rules):
            flat.spend(1)
            operands = part._operands
            if getattr(part, "walk_by_arcs", None) is self:
                return True
            if isinstance(part, ArrayElement) and id(operands[-1]) in successors:
                arcs += stops * any(not isinstance(x, Constant) for x in operands[:-1])
            elif isinstance(part, Constraint) and id(part) not in whole_rules:
                arcs += len(operands) <= 2 and not successors.isdisjoint(map(id, operands))
            if arcs > stops * max(stops // 8, 4):
                return True
        return False

    def counts(self, flat: Flattener) -> list[FlatVar]:
        if (self, "counts") not in flat.shared:
            xs, program = flat.numbers(self.parts), flat.program
            counts = [program.new_var(0, len(xs)) for _ in range(len(xs) + 1)]
            program.add_call(Arrivals, xs + counts, (), None)
            flat.shared[self, "counts"] = counts
        found: list[FlatVar] = flat.shared[self, "counts"]
        return found

    def lasts(self, flat: Flattener) -> list[FlatVar]:
        if (self, "lasts") not in flat.shared:
            xs, program, depot = flat.numbers(self.parts), flat.program, self.depot
            xs.insert(depot, program.constant(depot))
            ends = [node for node, x in enumerate(xs) if x.contains(depot)]
            lasts = [flat.listed(ends) for _ in xs]
            lasts[depot] = xs[depot]
            program.add_call(Lasts, xs + lasts, (depot,), None)
            flat.shared[self, "lasts"] = lasts
        found: list[FlatVar] = flat.shared[self, "lasts"]
        return found

    def _fingerprint(self) -> Sequence[object]:
        return "walk", self.depot, *self.parts


class ArcsInto(Aggregate):
    """How many successors are this node. Unlike with `count`, all uses share one variable."""

    __slots__ = ("node", "walk")

    def __init__(self, walk: Walk, node: int) -> None:
        super().__init__((walk,))
        self.walk, self.node = walk, node

    @override
    def _text(self) -> str:
        return f"count([{abridged(self.walk.parts)}], {self.node})"

    @override
    def _apply(self, values: list[Any]) -> Any:
        return values[0][0][self.node]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        if not self.walk.has_rules_on_arcs(flat):
            return self.walk.counts(flat)[self.node]
        onward = self.walk.parts
        flat.spend(len(onward) >> 3)
        return weight_of(flat, self.node, flat.numbers(onward), [1] * len(onward))

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "arcs into", self.node, *self.walk.parts


class LastOf(Aggregate):
    """The last node of a stop's route, by which routes are told apart; the depot if it has none."""

    __slots__ = ("node", "place", "walk")

    def __init__(self, walk: Walk, node: int, place: Hashable) -> None:
        super().__init__((walk,))
        self.walk, self.node, self.place = walk, node, place

    @override
    def _text(self) -> str:
        return f"route_of({self.place!r})"

    @override
    def _apply(self, values: list[Any]) -> Any:
        return values[0][1][self.node]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return self.walk.lasts(flat)[self.node]

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "last of", self.node, self.walk


# The kinds of item. Each has all the successors, and then a variable for each node.


class Arrivals:
    """The counts of `Walk`. The depot's successor is left out."""

    role = "arrivals"

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar]) -> Iterable[Part]:
        stops = len(xs) // 2
        yield ArrivalCounts(terms.shifts(xs[:stops]), terms.vars(xs[stops:]))

    @staticmethod
    def violation(network: Network, xs: list[FlatVar]) -> Cell:
        from csp.local.sequences.path_cells import Miscounted

        cells, stops = network.cells(xs), len(xs) // 2
        return network.add(Miscounted(cells[:stops], cells[stops:]))

    @staticmethod
    def written(program: Program, xs: list[FlatVar]) -> Item:
        stops = len(xs) // 2
        for node, count in enumerate(xs[stops:]):
            arcs = [program.equality(x, program.constant(node)) for x in xs[:stops]]
            program.add(Linear([*[1] * stops, -1], [*arcs, count], Relation.EQ, 0))
        return AnyOf([program.constant(1)])


class Lasts:
    """The last stops of `Walk`."""

    role = "lasts"

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], depot: int) -> Iterable[Part]:
        size = len(xs) // 2
        yield SameLast(terms.shifts(xs[:size]), depot, terms.vars(xs[size:]), not is_large(size))

    @staticmethod
    def violation(network: Network, xs: list[FlatVar], depot: int) -> Cell:
        from csp.local.sequences.path_cells import Mislabelled

        cells, size = network.cells(xs), len(xs) // 2
        return network.add(Mislabelled(cells[:size], depot, cells[size:]))

    @staticmethod
    def written(program: Program, xs: list[FlatVar], depot: int) -> Item:
        """By pointer doubling: each round of look-ups leads twice as far along the route."""
        size, home = len(xs) // 2, program.constant(depot)
        nodes = list(map(program.constant, range(size)))
        reached, ends = [], []
        for node, x in zip(nodes, xs[:size], strict=True):
            steps = [home, *nodes[:depot], node, *nodes[depot + 1 :], home]  # from -1 on
            reached.append(program.function("element", [*steps, program.view(x, 1, 1)]))
            ends.append(program.function("element", [home, node, program.equality(x, home)]))
        for _ in range(size.bit_length()):
            reached = [program.function("element", [*reached, x]) for x in reached]
        for x, last in zip(reached, xs[size:], strict=True):
            program.add_equal(last, program.function("element", [*ends, x]))
        return AnyOf([program.constant(1)])


class Levels:
    """If one stop follows another, its level is higher by at least the gain of that arc."""

    role = "levels"

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], depot: int, gains: list[Row]) -> Iterable[Part]:
        size = len(gains)
        yield RisingLevels(terms.shifts(xs[:size]), depot, terms.vars(xs[size:]), gains)

    @staticmethod
    def violation(network: Network, xs: list[FlatVar], depot: int, gains: list[Row]) -> Cell:
        from csp.local.sequences.path_cells import Shortfalls

        cells, size = network.cells(xs), len(gains)
        return network.add(Shortfalls(cells[:size], depot, cells[size:], gains))

    @staticmethod
    def written(program: Program, xs: list[FlatVar], depot: int, gains: list[Row]) -> Item:
        size, rises = len(gains), []
        stops = [node for node in range(size) if node != depot]
        for tail in stops:
            for head in filter(xs[tail].contains, stops):
                if head != tail:
                    levels = [xs[size + tail], xs[size + head]]
                    rise = program.reified(Linear([1, -1], levels, Relation.LE, -gains[tail][head]))
                    other = program.reified(Linear([1], [xs[tail]], Relation.NE, head))
                    rises.append(program.any_of([other, rise]))
        return AnyOf([program.all_of(rises)])


class Plan:
    """A description of routes, by which local search knows to read them from the items above: how
    many nodes stand for vehicles, the pairs of a pickup and its delivery, and any nodes' ranks."""

    role = "plan"

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], *data: object) -> Iterable[Part]:
        return ()


WRITTEN: Forms = {
    Arrivals: Arrivals.written,
    Lasts: Lasts.written,
    Levels: Levels.written,
}
