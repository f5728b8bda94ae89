"""What holds along `routes`: loads, times and vehicles. Each takes a constraint per arc."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING, Any, NoReturn

from csp._override import override
from csp.constraints.bases import Expressions, Global
from csp.constraints.keyed import Matrix
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.structure import NO_GAIN, Dimension, Tour
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.variables import Variable
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Linear
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms

if TYPE_CHECKING:
    from csp.constraints.routes import Routes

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

    def between_stops(self) -> Iterator[tuple[int, int]]:
        for tail, head in permutations(self.routes._stops, 2):
            self.flat.spend(1)
            if self.successors[tail].contains(head):
                yield tail, head

    def at_most(self, x: FlatVar, gap: int, y: FlatVar, literal: FlatVar) -> None:
        """`x + gap <= y` if the literal is true."""
        if x is not y or gap > 0:
            self.program.add(Linear([1, -1], [x, y], Relation.LE, -gap), literal)


class RouteDimension(Global):
    """A load or a time along the routes. Its level starts at the depot's low bound, and each leg
    adds its gain. At a stop it is lifted to the low bound and must not pass the high one, nor back
    at the depot if it `returns`. The level is `scale` times the user's `quantity`."""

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
        super().__init__((*routes.scope, *lows, *highs), name, routes)
        self._routes, self._places = routes, routes._places
        self._gains, self._lows, self._highs, self._returns = gains, lows, highs, returns
        self._quantity, self._scale = quantity, scale

    def _levels(self, values: Sequence[Any]) -> dict[int, int] | None:
        """The least level at each stop that is visited; None if the constraint is broken."""
        depot, size, gains = self._routes._depot, len(self._gains), self._gains
        lows, highs = values[-2 * size : -size], values[-size:]
        levels: dict[int, int] = {}
        if (found := self._routes._routes_in(values)) is None:
            return None
        for route in found:
            tail, level = depot, lows[depot]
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
        if min(map(min, gains)) >= 0:
            early = _earliest_levels(flat, gains, early, depot)
            if self._returns:  # the same, with time running backwards
                backwards = tuple(zip(*gains, strict=True))
                late = [-t for t in _earliest_levels(flat, backwards, [-t for t in late], depot)]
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
            if self._returns and late[stop] + gains[stop][depot] > highs[depot].least():
                legs.at_most(x, gains[stop][depot], highs[depot], legs.is_driven(stop, depot))
        for tail, head in legs.between_stops():
            if early[tail] + gains[tail][head] > late[head]:
                program.add(Linear([1], [legs.successors[tail]], Relation.NE, head), condition)
            elif late[tail] + gains[tail][head] > early[head]:
                is_driven = legs.is_driven(tail, head)
                legs.at_most(levels[tail], gains[tail][head], levels[head], is_driven)
        if condition is None:
            possible = {stop: levels[stop] for stop in stops if early[stop] <= late[stop]}
            closing = highs[depot] if self._returns else None
            data = depot, possible, gains, lows[depot], closing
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
        return "rising", self._routes, self._gains, self._lows, self._highs, self._returns


def _earliest_levels(flat: Flattener, gains: Matrix, lows: list[int], depot: int) -> list[int]:
    """The least level at each node, by Dijkstra's algorithm. A detour may beat the direct leg."""
    earliest = list(lows)
    pending = {j: max(low, lows[depot] + gains[depot][j]) for j, low in enumerate(lows)}
    del pending[depot]
    while pending:
        flat.spend(len(pending) >> 3)
        tail = min(pending, key=pending.__getitem__)
        earliest[tail] = level = pending.pop(tail)
        for head, known in pending.items():
            pending[head] = min(known, max(lows[head], level + gains[tail][head]))
    return earliest


class TimeWindows(RouteDimension):
    """What `time_windows` gives."""

    @property
    def starts(self) -> Expression:
        """For `solution[...]`: by stop, the earliest time at which its service can start."""
        return Reading(self, "starts")

    def _read(self, values: Sequence[Any]) -> dict[Hashable, float] | None:
        if (levels := self._levels(values)) is None:
            return None
        scale = self._scale
        return {self._places[i]: t / scale if scale > 1 else t for i, t in levels.items()}


class ServedBy(Global):
    def __init__(self, routes: Routes, vehicles: Expressions) -> None:
        super().__init__((*routes.scope, *vehicles), "served_by", routes)
        self._routes, self._vehicles = routes, vehicles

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
        for tail, head in legs.between_stops():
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
