"""What the constraints along `routes` share, and those that say which stops share a route."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import combinations, filterfalse, permutations
from typing import TYPE_CHECKING, Any, NoReturn

from csp._override import override
from csp.constraints.bases import Expressions, Global
from csp.constraints.entries import Row
from csp.constraints.paths import Levels, Plan
from csp.constraints.reach import Reach, Spend
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.variables import Variable
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Linear

if TYPE_CHECKING:
    from csp.constraints.plain_routes import Routes
    from csp.constraints.route_dimensions import TimeWindows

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
        if isinstance(self.source, AlongRoutes):
            raise ModelError(f"{self} follows from the routes; give their `paths` a hint")
        return self.source._hints(value)

    def _only_for_reading(self) -> ModelError:
        advice = (
            "make variables `at` for the times, and pass them as `time_windows(travel, at, at)`"
            if isinstance(self.source, AlongRoutes)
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

    def _clashes_with(self, other: AlongRoutes, spend: Spend) -> bool:
        """Whether the two cannot both hold, for a reason that search would see only after it had
        tried all the routes."""
        return False

    def _legs(self, flat: Flattener, condition: FlatVar | None) -> Legs:
        """Enforce the routes, and rule out a clash with an earlier constraint along them."""
        legs, program = Legs(flat, self._routes, condition), flat.program
        earlier = flat.shared.setdefault((self._routes, "constraints"), [])
        for other, others_condition in earlier:
            if self._clashes_with(other, flat.spend) or other._clashes_with(self, flat.spend):
                program.add_clause(list(map(program.negation, legs.condition + others_condition)))
        earlier.append((self, legs.condition))
        return legs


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
        legs, program, routes = self._legs(flat, condition), flat.program, self._routes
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

    def _fingerprint(self) -> Sequence[object]:
        return "pickup and delivery", self._routes, self._pairs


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
        legs, program, routes = self._legs(flat, condition), flat.program, self._routes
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
