"""What holds along `routes`: loads, times, vehicles, and pickups before their deliveries."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import combinations, compress, filterfalse, permutations
from operator import sub
from typing import TYPE_CHECKING, Any, NoReturn

from csp._override import override
from csp.constraints.bases import Expressions, Global
from csp.constraints.entries import Entry, Row
from csp.constraints.keyed import Matrix
from csp.constraints.paths import Levels, Plan
from csp.constraints.reach import Reach, Spend, earliest_levels, latest_levels
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.structure import NO_GAIN, Dimension, Tour
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.values import abridged
from csp.expressions.variables import Variable
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Linear, Within, runs_of
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.constraints.plain_routes import Routes

MOST_NAMES = 1000  # up to this many names of vehicles, their number bounds that of the routes


class Reading(Variable):
    """The paths or the start times in a solution; None if that breaks their constraint."""

    def __init__(self, source: Routes | TimeWindows, name: str) -> None:
        super().__init__(source.scope, f"{source._call[0]}(...).{name}")
        self.source = source

    @override
    def decode(self, values: Sequence[Any]) -> Any:
        return self.source._read(values)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        raise self._only_for_reading()

    def __getitem__(self, key: Any) -> NoReturn:
        raise self._only_for_reading()

    __iter__ = None  # or Python would iterate by asking for each index

    def _guesses(self, value: Any) -> list[tuple[Expression, Hashable]]:
        """For `Model.hint`."""
        if isinstance(self.source, TimeWindows):
            raise ModelError(f"{self} follows from the routes; give their `paths` a hint")
        return self.source._hints(value)

    def _only_for_reading(self) -> ModelError:
        advice = (
            "make variables `at` for the times, and pass them as `time_windows(travel, at, at)`"
            if isinstance(self.source, TimeWindows)
            else "use the successors, `visits` or `served_by`"
        )
        return ModelError(
            f"{self} is for reading a solution as a whole, with `solution[...]`, and cannot be "
            f"indexed, compared or added up. In a constraint or an objective, {advice}"
        )

    def _fingerprint(self) -> Sequence[object]:
        return "reading", self.source, tuple(self.source._places)


class Legs:
    """The routes in the flat program. Each literal here includes the condition, if there is one."""

    def __init__(self, flat: Flattener, routes: Routes, condition: FlatVar | None) -> None:
        routes._enforce(flat, condition)
        self.flat, self.program, self.routes = flat, flat.program, routes
        self.successors = flat.numbers(routes._nodes)
        self.condition = [] if condition is None else [condition]

    def _when(self, x: FlatVar, relation: int, value: int) -> FlatVar:
        literal = self.program.reified(Linear([1], [x], relation, value))
        return self.program.all_of([literal, *self.condition]) if self.condition else literal

    def is_driven(self, tail: int, head: int) -> FlatVar:
        if tail == self.routes._depot:
            return self._when(self.flat.number(self.routes._arcs_into[head]), Relation.LE, 0)
        return self._when(self.successors[tail], Relation.EQ, head)

    def is_visited(self, stop: int) -> FlatVar:
        if stop in self.routes._optional:
            return self._when(self.successors[stop], Relation.NE, stop)
        return self.program.all_of(self.condition)

    def at_most(self, x: FlatVar, gap: int, y: FlatVar, literal: FlatVar) -> None:
        """`x + gap <= y` if the literal is true."""
        if x is not y or gap > 0:
            self.program.add(Linear([1, -1], [x, y], Relation.LE, -gap), literal)


class AlongRoutes(Global):
    """A constraint that includes its routes."""

    _limit: Hashable = None  # which of the vehicles' limits it enforces: see `Routes._limits`

    def __init__(self, routes: Routes, others: Expressions, name: str, *shown: object) -> None:
        super().__init__((*routes.scope, *others), name, routes, *shown)
        self._routes = routes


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
        ends = range(depot - len(self._arrivals), depot) or [depot]
        backs = [tuple([late[end] - row[end] for row in gains]) for end in ends]
        trips = list(zip(outwards, backs, strict=True))
        return Reach(gains, list(self._routes._node_of_stop.values()), early, late, trips)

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
        legs, program = Legs(flat, self._routes, condition), flat.program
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
            early = earliest_levels(gains, early, outward, stops, flat.spend)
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


class TimeWindows(RouteDimension):
    """What `time_windows` gives."""

    _limit = "hours"

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        super()._enforce(flat, condition)
        refute_late_pairs(flat, self, condition)

    @property
    def starts(self) -> Expression:
        """For `solution[...]`: by stop, the earliest time at which its service can start."""
        return Reading(self, "starts")

    def _read(self, values: Sequence[Any]) -> dict[Hashable, float] | None:
        if (levels := self._levels(values)) is None:
            return None
        depot = self._routes._depot
        scale, vehicles = self._scale, range(depot - self._routes._vehicle_count, depot)
        starts = {self._places[i]: t for i, t in levels.items() if i not in vehicles}
        return {stop: t / scale for stop, t in starts.items()} if scale > 1 else dict(starts)


class PickupDelivery(AlongRoutes):
    """The two stops of a pair have the same last stop, and a *rank* rises along each route."""

    def __init__(self, routes: Routes, pairs: tuple[tuple[int, int], ...]) -> None:
        named = [(routes._places[a], routes._places[b]) for a, b in pairs]
        super().__init__(routes, (), "pickup_delivery", named)
        self._pairs = pairs

    def _stranded(self, timings: list[Reach], spend: Spend = lambda work: None) -> Row:
        """The first required pair that no vehicle may serve, or can serve in time; or else ()."""
        optional = set(self._routes._optional)
        for pair in filterfalse(optional.issuperset, self._pairs):
            vehicles = self._routes._vehicles_for(pair)
            if not (vehicles and all(each.allows(pair, vehicles, spend) for each in timings)):
                return pair
        return ()

    @override
    def _text(self) -> str:
        """A conflict shows this, so it names a stranded pair."""
        routes = self._routes
        if not (pair := self._stranded(routes._timings)):
            return super()._text()
        names = " and then ".join(repr(routes._places[stop]) for stop in pair)
        deed = f"can serve {names} in time" if routes._vehicles_for(pair) else f"may serve {names}"
        return f"{super()._text()}, in which no vehicle {deed}"

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        found = self._routes._routes_in(values)
        at = {stop: (route[0], rank) for route in found or () for rank, stop in enumerate(route)}
        for pickup, delivery in self._pairs:
            first, second = at.get(pickup, (-1, 0)), at.get(delivery, (-1, 1))
            if first[0] != second[0] or first[1] > second[1]:
                return False
        return found is not None

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        legs, program, routes = Legs(flat, self._routes, condition), flat.program, self._routes
        size, depot = len(legs.successors), routes._depot
        ranks = [program.new_var(0, 0 if node == depot else size) for node in range(size)]
        program.add_call(Levels, legs.successors + ranks, (depot, [(1,) * size] * size), condition)
        for pickup, delivery in self._pairs:
            lasts = flat.numbers([routes._last_of(pickup), routes._last_of(delivery)])
            program.add(Linear([1, -1], lasts, Relation.EQ, 0), condition)
            legs.at_most(ranks[pickup], 1, ranks[delivery], legs.is_visited(pickup))
            for tail, head in (delivery, pickup), (pickup, depot):
                program.add(Linear([1], [legs.successors[tail]], Relation.NE, head), condition)
        if condition is None:
            data = routes._vehicle_count, self._pairs, *ranks
            program.descriptions.append(Call(Plan, legs.successors, data, False))
        refute_late_pairs(flat, self, condition)

    def _fingerprint(self) -> Sequence[object]:
        return "pickup and delivery", self._routes, self._pairs


def refute_late_pairs(flat: Flattener, rule: AlongRoutes, condition: FlatVar | None) -> None:
    """Time windows and pairs cannot both hold if some pair is late on every route. Search would
    have to try all the routes to see that. Each of the two calls this, as either may come first."""
    earlier = flat.shared.setdefault((rule._routes, "windows and pairs"), [])
    for other, other_condition in earlier:
        timing, pairs = (rule, other) if isinstance(rule, TimeWindows) else (other, rule)
        if not (isinstance(timing, TimeWindows) and isinstance(pairs, PickupDelivery)):
            continue
        if pairs._stranded([timing._reach], flat.spend):
            conditions = [x for x in (condition, other_condition) if x is not None]
            flat.program.add_clause(list(map(flat.program.negation, conditions)))
    earlier.append((rule, condition))


class ServedBy(AlongRoutes):
    def __init__(self, routes: Routes, vehicles: Expressions) -> None:
        super().__init__(routes, vehicles, "served_by")
        self._vehicles = vehicles
        self.walk_by_arcs = routes._walk  # which tells it that there is a rule for each arc

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        found, vehicles = self._routes._routes_in(values), values[-len(self._vehicles) :]
        names = [{vehicles[stop] for stop in route} for route in found or ()]
        is_one_each = all(len(each) == 1 for each in names)
        return found is not None and is_one_each and len(set().union(*names)) == len(names)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        legs, program, routes = Legs(flat, self._routes, condition), flat.program, self._routes
        xs = flat.integers(self._vehicles)
        for tail, head in permutations(routes._stops, 2):
            flat.spend(1)
            if legs.successors[tail].contains(head):
                same = Linear([1, -1], [xs[tail], xs[head]], Relation.EQ, 0)
                program.add(same, legs.is_driven(tail, head))
        is_first = {stop: legs.is_driven(routes._depot, stop) for stop in routes._stops}
        for a, b in combinations(routes._stops, 2):
            flat.spend(1)
            differ = Linear([1, -1], [xs[a], xs[b]], Relation.NE, 0)
            program.add(differ, program.all_of([is_first[a], is_first[b]]))
        if all(x.size() <= MOST_NAMES for x in xs):
            names = {code for stop in routes._stops for code in xs[stop].members()}
            program.add_within(flat.number(routes.used), 0, len(names), condition)

    def _fingerprint(self) -> Sequence[object]:
        return "served by", self._routes, *self._vehicles
