"""Loads and times along `routes`. Each is one item, whose propagator follows the paths."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from operator import sub
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.along_routes import AlongRoutes, Legs, PickupDelivery, Reading
from csp.constraints.bases import Expressions
from csp.constraints.entries import Entry, Row
from csp.constraints.keyed import Matrix
from csp.constraints.paths import Levels
from csp.constraints.reach import Reach, Spend, earliest_levels, latest_levels
from csp.engine.atom import Relation
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.structure import NO_GAIN, Dimension, Tour
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.values import abridged
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Linear, Within, runs_of
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.constraints.plain_routes import Routes


class RouteDimension(AlongRoutes):
    """A load or a time along the routes. Its level starts at the depot's low bound, and each leg
    adds its gain. At a stop it is lifted to the low bound and must not pass the high one, nor back
    at the depot if it `returns`. The level is `scale` times the user's `quantity`."""

    role = "dimension"  # by which local search knows its description
    # For the vehicles of a fleet. Each has the level at each stop if that comes first, or a level
    # that none of its stops may pass. `_firsts` are the former for the vehicle that a stop has.
    _arrivals: Sequence[Row] = ()
    _ceilings: Row = ()
    _firsts: Expressions = ()
    _curfew: Expression | None = None  # a closing time that varies, and holds for all vehicles

    def __init__(
        self,
        routes: Routes,
        name: str,
        gains: Matrix,
        lows: Expressions,
        highs: Expressions,
        returns: bool,
        quantity: str,
        scale: int,
    ) -> None:
        super().__init__(routes, (*lows, *highs), name)
        self._places = routes._places
        self._gains, self._lows, self._highs, self._returns = gains, lows, highs, returns
        self._quantity, self._scale = quantity, scale
        depot = routes._depot
        self._stops = list(routes._node_of_stop.values())  # without the nodes of vehicles
        self._ends = range(depot - routes._vehicle_count, depot) or [depot]  # of the routes
        if returns and not isinstance(highs[depot], Constant):
            self._curfew = highs[depot]

    def _leave_by(self, arrivals: list[Row], vehicles: list[Expression]) -> None:
        self._arrivals, columns = arrivals, zip(*arrivals, strict=True)
        if len(set(arrivals)) > 1:
            rows = [(*column, min(column)) for column in columns]  # the last is for no vehicle
            self._firsts = tuple(
                Entry([r], Constant(0), v) for r, v in zip(rows, vehicles, strict=True)
            )

    @cached_property
    def _reach(self) -> Reach:
        """By the bounds that are constants."""
        gains, depot = self._gains, self._routes._depot
        early = [x.value if isinstance(x, Constant) else -INTEGER_LIMIT for x in self._lows]
        late = [x.value if isinstance(x, Constant) else INTEGER_LIMIT for x in self._highs]
        if not self._returns:
            late[depot] = 2 * INTEGER_LIMIT
        outwards = self._arrivals or [tuple([early[depot] + gain for gain in gains[depot]])]
        backs = [tuple([late[end] - row[end] for row in gains]) for end in self._ends]
        trips = list(zip(outwards, backs, strict=True))
        return Reach(gains, self._stops, early, late, trips)

    def _stranded(self) -> list[int]:
        """The required stops that fit on no route."""
        routes, reach = self._routes, self._reach
        required = sorted(set(reach.stops).difference(routes._optional))
        return [s for s in required if not reach.allows((s,), routes._vehicles_for((s,)))]

    @override
    def _text(self) -> str:
        """A conflict shows this, so it names the stranded stops. A fleet has refused those."""
        if self._routes._vehicle_count or min(map(min, self._gains)) < 0:
            return super()._text()
        names = abridged([self._places[stop] for stop in self._stranded()], show=repr)
        return super()._text() + (f", under which no vehicle can serve {names}" if names else "")

    def _levels(self, values: Sequence[Any]) -> dict[int, int] | None:
        """The least level at each stop that is visited; None if the constraint is broken."""
        depot, size, gains = self._routes._depot, len(self._gains), self._gains
        lows, highs = values[-2 * size : -size], values[-size:]
        levels: dict[int, int] = {}
        if (found := self._routes._routes_in(values)) is None:
            return None
        for route in found:
            tail, level = depot, lows[depot]
            if self._arrivals and route[1:]:
                vehicle = route[-1] - depot + len(self._arrivals)
                level = self._arrivals[vehicle][route[0]] - gains[depot][route[0]]
            for stop in route:
                tail, level = stop, max(level + gains[tail][stop], lows[stop])
                levels[stop] = level
            if self._returns and level + gains[tail][depot] > highs[depot]:
                return None
        return levels if all(level <= highs[stop] for stop, level in levels.items()) else None

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return self._levels(values) is not None

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        legs, program = self._legs(flat, condition), flat.program
        depot, stops, gains = self._routes._depot, self._routes._stops, self._gains
        lows, highs = flat.numbers(self._lows), flat.numbers(self._highs)
        early, late = [x.least() for x in lows], [x.most() for x in highs]
        outward = [early[depot] + gain for gain in gains[depot]]
        back = [late[depot] - row[depot] for row in gains] if self._returns else late
        # Tight bounds and few arcs take time for each pair of stops. They serve the relaxation, and
        # show whether a stop that is out of reach from the depot is so by any other way too.
        is_tightened = len(gains) <= TUNING.sequences.most_relaxed
        is_tightened |= any(max(early[s], outward[s]) > min(late[s], back[s]) for s in stops)
        if is_tightened and min(map(min, gains)) >= 0:
            early = earliest_levels(gains, early, outward, self._stops, flat.spend)
            if self._returns:
                late = latest_levels(gains, late, back, stops, flat.spend)
        firsts = flat.numbers(self._firsts)
        levels = dict.fromkeys(stops, program.constant(0))
        for stop in stops:
            is_visited = legs.is_visited(stop)
            if early[stop] > late[stop]:
                program.add_clause([program.negation(is_visited)])
                continue
            is_given = self._lows[stop] is self._highs[stop]
            x = levels[stop] = lows[stop] if is_given else program.new_var(early[stop], late[stop])
            if not is_given:
                factor = {1: "", -1: "-"}.get(self._scale, f"{self._scale}*")
                flat.captions[x] = f"{factor}{self._quantity}[{self._places[stop]!r}]"
            program.add_within(x, early[stop], late[stop], is_visited)
            legs.at_most(lows[stop], 0, x, is_visited)
            legs.at_most(x, 0, highs[stop], is_visited)
            if lows[depot].most() + gains[depot][stop] > early[stop]:
                legs.at_most(lows[depot], gains[depot][stop], x, legs.is_driven(depot, stop))
            if stop < len(firsts):
                legs.at_most(firsts[stop], 0, x, legs.is_driven(depot, stop))
            if self._returns and late[stop] + gains[stop][depot] > highs[depot].least():
                legs.at_most(x, gains[stop][depot], highs[depot], legs.is_driven(stop, depot))
        if self._curfew is not None:
            self._leave_time_to_return(legs, levels, flat.number(self._curfew))
        xs = [levels.get(node, program.constant(0)) for node in range(len(gains))]
        program.add_call(Levels, legs.successors + xs, (depot, list(gains)), condition)
        for tail in stops if is_tightened else ():
            flat.spend(len(gains) >> 4)
            slacks = list(map(sub, late, gains[tail]))
            slacks[tail] = slacks[depot] = early[tail]
            heads = list(compress(range(len(gains)), map(early[tail].__le__, slacks)))
            if len(heads) < len(gains):
                program.add(Within(legs.successors[tail], runs_of(heads)), condition)
        if condition is None:
            possible = {stop: levels[stop] for stop in stops if early[stop] <= late[stop]}
            closing = highs[depot] if self._returns else None
            data = depot, possible, gains, lows[depot], closing, self._arrivals, self._ceilings
            program.descriptions.append(Call(RouteDimension, legs.successors, data, False))

    def _leave_time_to_return(self, legs: Legs, levels: dict[int, FlatVar], end: FlatVar) -> None:
        """Redundant, but it bounds the latest return before any route is complete."""
        gains, stops = self._gains, self._stops
        back = [-min(row[node] for node in self._ends) for row in gains]
        latest = latest_levels(gains, [0] * len(gains), back, stops, legs.flat.spend)
        for stop in stops:
            legs.at_most(levels[stop], -latest[stop], end, legs.is_visited(stop))

    @staticmethod
    def lower(
        terms: Terms,
        xs: list[FlatVar],
        depot: int,
        flat_levels: dict[int, FlatVar],
        gains: Matrix,
        opening: FlatVar,
        closing: FlatVar | None,
        *of_vehicles: object,
    ) -> Iterable[Part]:
        """Give the dimension to its tour. A level that needed no variable keeps its bounds."""
        levels = {
            stop: terms.existing(x) or IntVar(-1, x.least(), x.most())
            for stop, x in flat_levels.items()
            if not x.root().is_relaxed and max(-x.least(), x.most()) <= INTEGER_LIMIT
        }
        start, end = opening.least(), None if closing is None else closing.most()

        def gain(tail: int, head: int) -> int:
            if head in levels and (tail in levels or tail == depot):
                return int(gains[tail][head]) + (start if tail == depot else 0)
            if tail in levels and head == depot and end is not None:
                return int(gains[tail][head]) - end
            return NO_GAIN

        stops = terms.shifts(xs[:depot] + xs[depot + 1 :])
        for tour in terms.encoder.structure.of(Tour):
            others = tour.successors[:depot] + tour.successors[depot + 1 :]
            is_same = [(x.var, x.offset) for x in others] == [(x.var, x.offset) for x in stops]
            if levels and tour.depot == depot and is_same:
                tour.dimensions.append(Dimension(levels, gain))
        return ()

    def _fingerprint(self) -> Sequence[object]:
        bounds = self._lows, self._highs, self._returns
        return "rising", self._routes, self._gains, *bounds, *self._arrivals


class Loads(RouteDimension):
    """What `capacity` gives. Each stop has one gain, whatever comes before it."""

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        """It also says that the vehicles in use have room for all the required demands together."""
        super()._enforce(flat, condition)
        routes, demands, depot = self._routes, self._gains[0], self._routes._depot
        total = sum(demands) - sum(max(demands[stop], 0) for stop in routes._optional)
        if total > 0:
            ends = range(depot - len(self._ceilings), depot) or [depot]
            sizes = self._ceilings or [max(x.most() for x in flat.numbers(self._highs))]
            weights = [-max(min(size, total), 1) for size in sizes]
            counts = flat.numbers([routes._arcs_into[end] for end in ends])
            flat.program.add(Linear(weights, counts, Relation.LE, -total), condition)


class TimeWindows(RouteDimension):
    """What `time_windows` gives."""

    _limit = "hours"

    @override
    def _clashes_with(self, other: AlongRoutes, spend: Spend) -> bool:
        return isinstance(other, PickupDelivery) and bool(other._stranded([self._reach], spend))

    @property
    def starts(self) -> Expression:
        """For `solution[...]`: by stop, the earliest time at which its service can start."""
        return Reading(self, "starts")

    def _read(self, values: Sequence[Any]) -> dict[Hashable, float] | None:
        if (levels := self._levels(values)) is None:
            return None
        scale = self._scale
        starts = {self._places[i]: t for i, t in levels.items() if i not in self._ends}
        return {stop: t / scale for stop, t in starts.items()} if scale > 1 else dict(starts)
