"""`routes`, known in the field as multiple circuit: the frame of a vehicle routing problem."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import lcm
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.along_routes import Reading, RouteDimension, ServedBy, TimeWindows
from csp.constraints.bases import Aggregate, Expressions, Forms, Global, Predicates
from csp.constraints.count import weight_of
from csp.constraints.element import PlaceAmong, element
from csp.constraints.keyed import (
    Keys,
    Matrix,
    amount,
    as_table,
    for_each,
    for_each_pair,
    is_collection,
    positions,
)
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.structure import Tour
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import as_mapping, is_pandas
from csp.expressions.operands import as_expression, as_number
from csp.expressions.values import abridged, plain
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.circuit import ToDepot

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network

ZERO = Constant(0)
FINEST = 10**12  # the largest time or load after scaling, which leaves room to add them up


class ArcsInto(Aggregate):
    """How many successors are this node. Unlike with `count`, all uses share one variable."""

    __slots__ = ("node",)

    def __init__(self, successors: Expressions, node: int) -> None:
        super().__init__(successors)
        self.node = node

    @override
    def _text(self) -> str:
        return f"count([{abridged(self.arguments)}], {self.node})"

    @override
    def _apply(self, values: list[Any]) -> int:
        return values.count(self.node)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        flat.spend(len(self.arguments) >> 3)
        return weight_of(flat, self.node, flat.numbers(self.arguments), [1] * len(self.arguments))

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "arcs into", self.node, *self.arguments


class Routes(Global):
    """What `csp.routes` gives: a constraint, with methods that say more about the same routes.

    Those take a value for each place as a list, a dictionary or a pandas `Series`, or one value for
    all. They take a matrix as rows, a `DataFrame`, a dictionary by pair, or a function of two
    places. Each constraint that they give includes this one.
    """

    role = "routes"  # by which local search knows it

    def __init__(
        self,
        places: Keys,
        successors: Expressions,
        depot: int,
        vehicles: Expression,
        optional: tuple[int, ...],
    ) -> None:
        """Inside, a place is known by its *node*: its position in `places`."""
        is_numbered = list(places) == list(range(len(places)))
        nodes = tuple(as_number(x) if is_numbered else PlaceAmong(places, x) for x in successors)
        super().__init__((*nodes, vehicles), "routes", successors)
        self._places, self._successors, self._nodes = places, successors, nodes
        self._depot, self._optional = depot, optional
        self._stops = [node for node in range(len(places)) if node != depot]
        onward = tuple(nodes[stop] for stop in self._stops)
        self._arcs_into = [ArcsInto(onward, node) for node in range(len(places))]

    @property
    def paths(self) -> Expression:
        """For `solution[...]`: a list for each route, of its stops in order, without the depot."""
        return Reading(self, "paths")

    @property
    def used(self) -> Expression:
        """How many vehicles leave the depot."""
        return self._arcs_into[self._depot]

    def visits(self, stop: Hashable) -> Constraint:
        """A stop is on some route."""
        node = _node_of(stop, self._places, self._depot)
        return self._nodes[node] != node

    def total(self, costs: Any) -> Expression:
        """The sum of `costs[a][b]` over all the legs that are driven, such as their distance."""
        matrix, depot = self._matrix(costs, "the matrix of costs"), self._depot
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
                "use `served_by(van)` and give each stop `csp.element(sizes, van[stop])`"
            )
        given = self._each(demands, "demands", 0, has_depot=False)
        loads = [amount(each, "demands", is_signed=True) for each in given]
        limits = _bounds(self._each(capacity, "capacity", 0, has_depot=False), "capacities")
        scale = _common_scale([loads, limits], "demands and capacities")
        gains = tuple(int(scale * load) for load in loads)
        fits = self._load(gains, _scaled(limits, scale), scale)
        if min(gains) >= 0:
            return fits
        return fits & self._load(tuple(-gain for gain in gains), (ZERO,) * len(gains), -scale)

    def _load(self, gains: tuple[int, ...], limits: Expressions, scale: int) -> RouteDimension:
        floors = [Constant(sum(gain for gain in gains if gain < 0))] * len(gains)
        floors[self._depot] = ZERO
        # A level may exceed the true load, so it is an upper bound, or for negated loads a lower.
        legs, bound = (gains,) * len(gains), "max_load" if scale > 0 else "min_load"
        return RouteDimension(self, "capacity", legs, tuple(floors), limits, False, bound, scale)

    def time_windows(
        self, travel: Any, opens: Any, closes: Any, *, service: Any = 0
    ) -> TimeWindows:
        """Service at each stop starts between `opens` and `closes`. A vehicle that is early waits.

        Vehicles leave once the depot opens, by default at 0, and are back when it closes, if it
        does. The bounds may be expressions: the same variables as both are the times themselves.
        """
        times = self._matrix(travel, "the matrix of travel times")
        stays = self._each(service, "service", 0, has_depot=is_collection(service))
        legs = [
            [stay + amount(time, "travel times") for time in row]
            for stay, row in zip((amount(t, "service times") for t in stays), times, strict=True)
        ]
        firsts, lasts = self._each(opens, "opens", 0), self._each(closes, "closes", None)
        if not (returns := lasts[self._depot] is not None):
            lasts[self._depot] = 0
        firsts, lasts = _bounds(firsts, "opening times"), _bounds(lasts, "closing times")
        scale = _common_scale([*legs, firsts, lasts], "times")
        gains = tuple(tuple(int(scale * time) for time in row) for row in legs)
        ends, size = _scaled(firsts + lasts, scale), len(firsts)
        return TimeWindows(
            self, "time_windows", gains, ends[:size], ends[size:], returns, "time", scale
        )

    def served_by(self, vehicles: Any) -> Constraint:
        """Two stops that are visited have equal `vehicles` exactly if they are on one route.

        Give a variable for each stop, over the vehicles' names, to tell the vehicles apart.
        """
        given = self._each(vehicles, "vehicles", 0, has_depot=False)
        return ServedBy(self, tuple(map(as_expression, given)))

    def _each(self, given: Any, what: str, at_depot: Any, *, has_depot: bool = True) -> list[Any]:
        """A value for each node. That of the depot may be left out."""
        places, depot = self._places, self._depot
        if not is_collection(given):
            values = [given] * len(places)
        else:
            values = _for_each_node(given, places, depot, what)
        for stop in self._stops:
            if values[stop] is None:
                raise ModelError(f"{what} has no entry for {places[stop]!r}")
        if values[depot] is None or not has_depot:
            values[depot] = at_depot
        return values

    def _matrix(self, given: Any, what: str) -> Matrix:
        def is_possible(tail: int, head: int) -> bool:
            x = self._successors[tail]
            if tail == self._depot or not isinstance(x, Var):
                return True
            return self._places[head] in x.domain.members  # type: ignore[operator]

        return for_each_pair(given, self._places, what, is_possible)

    def _routes_in(self, values: Sequence[Any]) -> list[list[int]] | None:
        """The nodes of each route, given values that begin with those of the scope; or None."""
        after, depot = values[: len(self._nodes)], self._depot
        visited = [s for s in self._stops if after[s] != s or s not in self._optional]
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

    def _read(self, values: Sequence[Any]) -> list[list[Hashable]] | None:
        found = self._routes_in(values)
        return None if found is None else [[self._places[i] for i in route] for route in found]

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


def routes(
    successors: Any, *, depot: Hashable = 0, vehicles: Any = None, optional: Any = False
) -> Routes:
    """Going from each stop to its successor makes routes that start and end at the `depot`.

    `successors` is a list of variables over the places' numbers, or a dictionary by place. The
    depot needs none; if it has one, that is the depot. There are at most `vehicles` routes. A stop
    that is its own successor is skipped, which `optional` allows: True, such stops, or a mask.
    """
    table, depot = as_table(successors, "successors"), plain(depot)
    if not isinstance(depot, Hashable):
        raise TypeError(f"routes has one depot, not {depot!r}")
    if is_collection(vehicles):
        raise TypeError("vehicles is how many there are; to tell them apart, use `served_by`")
    entries = table.items() if isinstance(table, Mapping) else enumerate(table)
    given = {plain(place): as_expression(x) for place, x in entries}
    if depot not in given:
        domains: list[Any] = [x.domain.members for x in given.values() if isinstance(x, Var)]
        if given and len(domains) == len(given) and not any(depot in each for each in domains):
            raise ModelError(f"no stop can have the depot {depot!r} as its successor; pass depot=")
        given = {depot: Constant(depot), **given}
    places: Keys = list(given)
    if set(given) == set(range(len(given))):
        places = list(range(len(given))) if isinstance(table, Mapping) else range(len(given))
    home = places.index(depot)
    most = len(given) if vehicles is None else vehicles
    if not isinstance(most, Expression):
        most = amount(most, "the number of vehicles")
        if not isinstance(most, int):
            raise ModelError(f"the number of vehicles must be whole, not {vehicles!r}")
    ordered = tuple(given[place] for place in places)
    return Routes(places, ordered, home, as_number(most), _skippable(optional, places, home))


def _skippable(optional: Any, places: Keys, depot: int) -> tuple[int, ...]:
    """The nodes that may be skipped: from one truth value, one for each place, or some stops."""
    if not is_collection(optional):
        if not isinstance(plain(optional), bool):
            raise TypeError(f"optional is True, False or a list of stops, not {optional!r}")
        return tuple(node for node in range(len(places)) if optional and node != depot)
    table = optional if isinstance(optional, Mapping) or is_pandas(optional) else list(optional)
    items = list(table.values() if isinstance(table, Mapping) else table)
    if isinstance(table, Mapping) or (items and all(type(plain(x)) is bool for x in items)):
        flags = _for_each_node(table, places, depot, "optional")
        if None in (flag for node, flag in enumerate(flags) if node != depot):
            # Spare keys alone or missing keys alone are harmless. Both suggest a mismatch.
            for key in as_mapping(table) if not isinstance(table, list) else ():
                if key not in places:
                    raise ModelError(f"optional has an entry for {key!r}, which is not a place")
        return tuple(node for node, flag in enumerate(flags) if flag and node != depot)
    return tuple(sorted({_node_of(stop, places, depot) for stop in items}))


def _for_each_node(given: Any, places: Keys, depot: int, what: str) -> list[Any]:
    """A value for each node, or None where there is none. A list may omit the depot's."""
    table = as_table(given, what)
    is_short = len(table) == len(places) - 1 and not positions(places, len(table))
    if not (isinstance(table, list) and is_short):
        return for_each(table, places, what)
    values = for_each(table, [*places[:depot], *places[depot + 1 :]], what)
    return [*values[:depot], None, *values[depot:]]


def _node_of(stop: Any, places: Keys, depot: int) -> int:
    if isinstance(plain(stop), Expression | bool) or stop not in places or stop == places[depot]:
        stops = [place for place in places if place != places[depot]]
        raise ModelError(f"{stop!r} is not one of the stops {abridged(stops, show=repr)}")
    return places.index(stop)


def _bounds(values: list[Any], what: str) -> list[Any]:
    return [x if isinstance(x, Expression) else amount(x, what, is_signed=True) for x in values]


def _common_scale(rows: list[list[Any]], what: str) -> int:
    """The least factor that makes all the constants whole."""
    constants = [x for row in rows for x in row if not isinstance(x, Expression)]
    scale = lcm(*{x.denominator for x in constants})
    if scale > 1 and scale * max(map(abs, constants)) > FINEST:
        digits = len(str(int(FINEST // max(1, *map(abs, constants))))) - 1
        raise ModelError(
            f"the {what} have too many digits to be scaled exactly; "
            f"round them to at most {digits} decimals, as with `np.round(values, {min(digits, 3)})`"
        )
    return scale


def _scaled(bounds: list[Any], scale: int) -> Expressions:
    """The bounds times `scale`. A variable that is both ends of a window stays one expression."""
    xs = {x: as_number(x) for x in bounds if isinstance(x, Expression)}
    if scale > 1:
        xs = {x: scale * number for x, number in xs.items()}
    return tuple(xs[x] if isinstance(x, Expression) else Constant(int(scale * x)) for x in bounds)


def _from_flatzinc(successors: Expressions, depot: int, used: Expression) -> Constraint:
    fleet = routes(successors, depot=depot, optional=True)
    return fleet & (fleet.used == used)


FLATZINC: Predicates = {"routes": ("$int[] int $int", _from_flatzinc)}
WRITTEN: Forms = {Routes: lambda _, xs, depot: ("routes", xs[:-1], depot, xs[-1])}
