"""Routes from one depot, for vehicles that are all alike, and the data that comes with them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.along_routes import PickupDelivery, Reading, ServedBy
from csp.constraints.bases import Expressions, Global
from csp.constraints.element import element
from csp.constraints.entries import FloatEntry, Row, is_large
from csp.constraints.keyed import (
    Keys,
    Matrix,
    amount,
    for_each_pair,
    is_collection,
)
from csp.constraints.paths import ArcsInto, LastOf, Plan, Walk
from csp.constraints.reach import Reach
from csp.constraints.route_data import (
    Amounts,
    as_bounds,
    common_scale,
    for_each_node,
    node_of,
    scaled_bounds,
    with_stays,
)
from csp.constraints.route_dimensions import Loads, TimeWindows
from csp.engine.atom import Relation
from csp.engine.domain import Domain
from csp.engine.errors import ModelError
from csp.engine.structure import Tour
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import as_mapping, has_labels, rows_of
from csp.expressions.operands import as_expression
from csp.expressions.values import is_data_frame
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Linear
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.circuit import ToDepot

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network

ZERO = Constant(0)


class Routes(Global):
    """What `csp.routes` gives: a constraint, with methods that say more about the same routes.

    Those take a value for each place as a list, a dictionary or a pandas `Series`, or one value for
    all. They take a matrix as rows, a `DataFrame`, a dictionary by pair, or a function of two
    places. Each constraint that they give includes this one.
    """

    role = "routes"  # by which local search knows it
    _vehicle_count = 0  # of the nodes just before the depot, that stand for the vehicles of a fleet

    def __init__(
        self,
        places: Keys,
        successors: Expressions,
        depot: int,
        vehicles: Expression,
        optional: tuple[int, ...],
        nodes: Expressions,
    ) -> None:
        """Inside, a place is known by its *node*: its position in `places`. The `nodes` are those
        of the successors."""
        super().__init__((*nodes, vehicles), "routes", successors)
        self._places, self._successors, self._nodes = places, successors, nodes
        self._depot, self._optional = depot, optional
        self._stops = [node for node in range(len(places)) if node != depot]
        onward = tuple(nodes[stop] for stop in self._stops)
        self._walk = Walk(onward, depot, self._vehicle_count > 0)
        self._arcs_into = [ArcsInto(self._walk, node) for node in range(len(places))]
        self._lasts: dict[int, Expression] = {}
        self._node_at = {place: node for node, place in enumerate(places)}
        real_stops = self._stops[: len(self._stops) - self._vehicle_count]
        self._node_of_stop = {places[node]: node for node in real_stops}
        self._timings: list[Reach] = []  # of its time windows, only to name a pair that breaks them

    @property
    def paths(self) -> Expression:
        """For `solution[...]` and `hint`: a list for each route, of its stops in order, without the
        depot. For a list of vehicles, it is a dictionary of those lists by the vehicles' names."""
        return Reading(self, "paths")

    @property
    def used(self) -> Expression:
        """How many vehicles leave the depot."""
        return self._arcs_into[self._depot]

    def visits(self, stop: Hashable) -> Constraint:
        """A stop is on some route."""
        node = self._node_of(stop)
        return self._nodes[node] != node

    def total(self, costs: Any) -> Expression:
        """The sum of `costs[a][b]` over all the legs that are driven, such as their distance."""
        matrix, depot = self._matrix(costs, "the matrix of costs"), self._depot
        onward: list[Expression]
        if is_large(len(matrix)) and {int, float}.issuperset(map(type, chain(*matrix))):
            amounts = Amounts(matrix, "costs", is_signed=True)
            rows, unit = amounts.rows, amounts.denominator
            onward = [FloatEntry(matrix[s], rows[s], unit, self._nodes[s]) for s in self._stops]
        else:
            onward = [element(matrix[stop], self._nodes[stop]) for stop in self._stops]
        outward = [matrix[depot][stop] * (1 - self._arcs_into[stop]) for stop in self._stops]
        return as_expression(sum(onward + outward))

    def capacity(self, demands: Any, capacity: Any) -> Constraint:
        """Along each route, the sum of the demands so far stays between 0 and `capacity`.

        A negative demand unloads. `capacity` may be an expression, or one for each stop.
        """
        if isinstance(capacity, list | tuple) and len(capacity) < len(self._stops):
            raise ModelError(
                "capacity is one value, or one for each stop; for vehicles of several sizes, "
                "pass `vehicles=[csp.Vehicle(name, capacity=size), ...]` to `routes`"
            )
        given = self._each(demands, "demands", 0, has_depot=False)
        loads = [amount(each, "demands", is_signed=True) for each in given]
        limits = as_bounds(self._each(capacity, "capacity", 0, has_depot=False), "capacities")
        scale = common_scale([loads, limits], "demands and capacities")
        gains = tuple(int(scale * load) for load in loads)
        fits = self._load(gains, scaled_bounds(limits, scale), scale)
        return self._never_negative(fits, gains, scale)

    def _never_negative(self, fits: Constraint, gains: tuple[int, ...], scale: int) -> Constraint:
        if min(gains) >= 0:
            return fits
        return fits & self._load(tuple(-gain for gain in gains), (ZERO,) * len(gains), -scale)

    def _load(self, gains: tuple[int, ...], limits: Expressions, scale: int) -> Loads:
        floors = [Constant(sum(gain for gain in gains if gain < 0))] * len(gains)
        floors[self._depot] = ZERO
        # A level may exceed the true load, so it is an upper bound, or for negated loads a lower.
        legs, bound = (gains,) * len(gains), "max_load" if scale > 0 else "min_load"
        return Loads(self, "capacity", legs, tuple(floors), limits, False, bound, scale)

    def time_windows(
        self, travel: Any, opens: Any, closes: Any, *, service: Any = 0
    ) -> TimeWindows:
        """Service at each stop starts between `opens` and `closes`. A vehicle that is early waits.

        Vehicles leave once the depot opens, by default at 0, and are back when it closes, if it
        does. The bounds may be expressions: the same variables as both are the times themselves.
        """
        matrix = self._matrix(travel, "the matrix of travel times")
        given = self._each(service, "service", 0, has_depot=is_collection(service))
        stays, legs = [amount(t, "service times") for t in given], Amounts(matrix, "travel times")
        firsts, lasts = self._each(opens, "opens", 0), self._each(closes, "closes", None)
        if not (returns := lasts[self._depot] is not None):
            lasts[self._depot] = 0
        firsts, lasts = as_bounds(firsts, "opening times"), as_bounds(lasts, "closing times")
        scale = common_scale([legs.extremes, stays, firsts, lasts], "times")
        gains = tuple(with_stays(legs.times(scale), stays, scale))
        ends, size = scaled_bounds(firsts + lasts, scale), len(firsts)
        timing = TimeWindows(
            self, "time_windows", gains, ends[:size], ends[size:], returns, "time", scale
        )
        self._timings.append(timing._reach)
        return timing

    def served_by(self, vehicles: Any) -> Constraint:
        """Two stops that are visited have equal `vehicles` exactly if they are on one route.

        Give a variable for each stop, over the vehicles' names, to tell the vehicles apart.
        """
        given = self._each(vehicles, "vehicles", 0, has_depot=False)
        return ServedBy(self, tuple(map(as_expression, given)))

    def pickup_delivery(self, pairs: Any) -> Constraint:
        """In each pair of stops, the first comes before the second on one route, or both are
        skipped. `pairs` is a list of pairs, or a dictionary from pickups to their deliveries."""
        if not is_collection(pairs):
            raise TypeError(f"pickup_delivery takes a list of pairs of stops, not {pairs!r}")
        is_mapping = has_labels(pairs) and not is_data_frame(pairs)
        found = []
        for pair in as_mapping(pairs).items() if is_mapping else rows_of(pairs):
            ends = tuple(map(self._node_of, pair)) if is_collection(pair) else ()
            if len(ends) != 2 or ends[0] == ends[1]:
                raise ModelError(f"a pickup and its delivery are two different stops, not {pair!r}")
            found.append((ends[0], ends[1]))
        return PickupDelivery(self, tuple(found))

    def _node_of(self, stop: Any) -> int:
        return node_of(stop, self._node_of_stop)

    def _vehicles_for(self, stops: Row) -> Iterable[int]:
        """The numbers of the vehicles that may serve them all. Here one stands for all."""
        return [0]

    def _limits(self) -> dict[Hashable, str]:
        """The vehicles' limits, each with the error for a model that has no constraint for it."""
        return {}

    def _last_of(self, stop: int) -> Expression:
        return self._lasts.setdefault(stop, LastOf(self._walk, stop, self._places[stop]))

    def _each(self, given: Any, what: str, at_depot: Any, *, has_depot: bool = True) -> list[Any]:
        """A value for each node. That of the depot may be left out."""
        places, depot = self._places, self._depot
        if not is_collection(given):
            values = [given] * len(places)
        else:
            values = for_each_node(given, places, depot, what)
        for stop in self._stops:
            if values[stop] is None:
                raise ModelError(f"{what} has no entry for {places[stop]!r}")
        if values[depot] is None or not has_depot:
            values[depot] = at_depot
        return values

    def _matrix(self, given: Any, what: str) -> Matrix:
        return for_each_pair(given, self._places, what, self._forbidden)

    def _forbidden(self, tail: int) -> list[int]:
        """The nodes that a successor's domain leaves out."""
        x = self._successors[tail]
        if tail == self._depot or not isinstance(x, Var):
            return []
        members: Any = x.domain.members
        if isinstance(members, Domain) or len(members) > 2 * len(self._places):
            return [node for node, place in enumerate(self._places) if place not in members]
        return [self._node_at[place] for place in self._node_at.keys() - members]

    def _routes_in(self, values: Sequence[Any]) -> list[list[int]] | None:
        """The nodes of each route, given values that begin with those of the scope; or None."""
        after, depot = values[: len(self._nodes)], self._depot
        optional = set(self._optional)
        visited = [s for s in self._stops if after[s] != s or s not in optional]
        onward = [after[stop] for stop in visited if after[stop] != depot]
        firsts = set(visited).difference(onward)
        if after[depot] != depot or len(firsts) + len(onward) != len(visited):
            return None  # a stop is entered twice, or an arc leads to none that is visited
        found = [[first] for first in sorted(firsts)]
        for route in found:
            while after[route[-1]] != depot:
                route.append(int(after[route[-1]]))
        is_whole = sum(map(len, found)) == len(visited)
        return found if is_whole and len(found) <= values[len(after)] else None

    def _read(self, values: Sequence[Any]) -> Any:
        found = self._routes_in(values)
        return None if found is None else [[self._places[i] for i in route] for route in found]

    def _ends_of(self, paths: Any) -> list[tuple[Any, Hashable]]:
        """Each of some hinted routes, with the successor of its last stop."""
        given = paths.values() if isinstance(paths, Mapping) else paths
        return [(path, self._places[self._depot]) for path in given]

    def _hints(self, paths: Any) -> list[tuple[Expression, Hashable]]:
        """The successors that make these routes. An optional stop on none of them is skipped."""
        if not is_collection(paths):
            raise ModelError(f"the hint for paths is a list of routes, not {paths!r}")
        after: dict[int, Hashable] = {}
        for path, end in self._ends_of(paths):
            if not is_collection(path):
                raise ModelError(f"a hinted route is a list of stops, not {path!r}")
            nodes = list(map(self._node_of, path))
            heads = [*(self._places[node] for node in nodes[1:]), end]
            for node, head in zip(nodes, heads, strict=False):
                if node in after:
                    raise ModelError(f"the hinted routes visit {self._places[node]!r} twice")
                after[node] = head
        after = {node: self._places[node] for node in (*self._optional, self._depot)} | after
        pairs = [(self._successors[node], head) for node, head in after.items()]
        return [pair for pair in pairs if isinstance(pair[0], Var)]

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return self._routes_in(values) is not None

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        program, depot = flat.program, self._depot
        if self in flat.known and flat.known[self].least():
            return  # already posted: each load or time along the routes includes it
        *xs, vehicles = flat.numbers(self.scope)
        counts = flat.numbers(self._arcs_into)
        program.add_within(xs[depot], depot, depot, condition)
        xs[depot] = program.constant(depot)
        for stop in self._stops:
            program.add_within(xs[stop], 0, len(xs) - 1, condition)
            program.add_within(counts[stop], 0, 1, condition)
            if stop not in self._optional:
                program.add(Linear([1], [xs[stop]], Relation.NE, stop), condition)
        program.add(Linear([1, -1], [counts[depot], vehicles], Relation.LE, 0), condition)
        program.add(Linear([1] * len(xs), counts, Relation.EQ, len(self._stops)), condition)
        program.add_call(Routes, [*xs, counts[depot]], (depot,), condition)
        if condition is None:
            if not self._walk.has_rules_on_arcs(flat):
                program.descriptions.append(Call(Plan, xs, (self._vehicle_count, ()), False))
            flat.known.setdefault(self, program.constant(1))

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], depot: int) -> Iterable[Part]:
        *successors, used = terms.shifts(xs)
        yield ToDepot(successors, depot)
        yield Tour(successors, depot, used)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], depot: int) -> "Cell":
        from csp.local.violations import Strays

        return network.add(Strays(network.cells(xs[:-1]), depot, True))

    def _fingerprint(self) -> Sequence[object]:
        return "routes", self._depot, self._optional, *self.scope
