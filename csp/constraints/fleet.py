"""Routes whose vehicles differ: in their depots, capacities, hours and costs.

Inside, each vehicle is one more stop, with which its route ends, and which leads to a depot that
stands for no place. So all that holds for plain routes holds here too.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from math import lcm
from typing import Any

from csp._override import override
from csp.constraints.bases import check_ordered
from csp.constraints.element import element
from csp.constraints.entries import Entry, NodeOf, Row
from csp.constraints.keyed import Matrix, amount, as_table, for_each, for_each_pair, is_collection
from csp.constraints.plain_routes import Routes
from csp.constraints.route_data import (
    FINEST,
    Amounts,
    as_bounds,
    common_scale,
    scaled_bounds,
    skippable,
    with_stays,
)
from csp.constraints.route_dimensions import TimeWindows
from csp.constraints.vehicle import Vehicle, capacity_of, check_names, limits_of, without_costs
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.logic import all_of
from csp.expressions.nesting import as_mapping, has_labels
from csp.expressions.operands import as_expression
from csp.expressions.rationals import mixture
from csp.expressions.sums import scale as times
from csp.expressions.values import abridged, plain
from csp.flat.flat_var import FlatVar
from csp.flat.items import Within, runs_of

NOWHERE = "(no place)"  # the name of the depot that all vehicles lead to


class Fleet(Routes):
    """What `csp.routes` gives for a list of vehicles. Its matrices cover the vehicles' depots and
    the stops. Its other data need cover only the stops."""

    def __init__(self, given: dict[Hashable, Expression], vehicles: Any, optional: Any) -> None:
        check_ordered(vehicles, "vehicles")
        fleet = list(vehicles.values() if isinstance(vehicles, Mapping) else vehicles)
        check_names(given, fleet)
        stops, names = list(given), [each.name for each in fleet]
        size, depot = len(stops), len(stops) + len(names)
        nodes = {place: node for node, place in enumerate(stops + names)}
        onward = [NodeOf(nodes, x, is_lean=True) for x in given.values()]
        home = (Constant(depot),) * (len(names) + 1)
        skips = skippable(optional, [*stops, NOWHERE], size)
        places, most = [*stops, *names, NOWHERE], Constant(len(names))
        self._vehicle_count, self._size = len(names), size
        super().__init__(places, (*given.values(), *home), depot, most, skips, (*onward, *home))
        self._call = ("routes", (tuple(given.values()), f"vehicles=[{abridged(names, show=repr)}]"))
        # A matrix that is a function need not pickle, so each is read at once.
        self._sites = [*dict.fromkeys(chain(*((v.start, v.end) for v in fleet))), *stops]
        own = {id(v.costs): v for v in fleet if v.costs is not None}
        read = {k: self._by_site(v.costs, f"the costs of {v.name!r}") for k, v in own.items()}
        self._own_costs = [read.get(id(v.costs)) for v in fleet]
        self._vehicles = [Vehicle(**without_costs(v)) for v in fleet]
        self._serving: list[list[int]] = [[] for _ in stops]  # the vehicles for each stop
        for number, vehicle in enumerate(fleet):
            allowed = range(size) if vehicle.serves is None else map(self._node_of, vehicle.serves)
            for stop in set(allowed):
                self._serving[stop].append(number)
        self._refuse((s for s in range(size) if not self._serving[s]), "may serve")
        # The number of each stop's vehicle; that of a skipped stop is one past the last.
        self._numbers = [self._last_of(stop) - size for stop in range(size)]

    @property
    @override
    def used(self) -> Expression:
        """How many vehicles serve some stop."""
        return as_expression(sum(self._arcs_into[self._size : self._depot]))

    def uses(self, vehicle: Hashable) -> Constraint:
        """The vehicle with this name serves some stop."""
        return self._arcs_into[self._size + self._number_of(vehicle)] >= 1

    def vehicle_of(self, stop: Hashable) -> Expression:
        """The name of the vehicle that serves a stop, or None if the stop is skipped."""
        node, names = self._node_of(stop), [each.name for each in self._vehicles]
        return element(names + [None] * (node in self._optional), self._numbers[node])

    @override
    def total(self, costs: Any) -> Expression:
        """The sum of `costs[a][b]` over all the legs that are driven, whatever the vehicle."""
        matrix = self._by_site(costs, "the matrix of costs")
        return self._priced([(matrix, 1, 0)] * len(self._vehicles))

    def cost(self, costs: Any = None) -> Expression:
        """What the vehicles that are used cost: each its `fixed_cost`, plus its `rate` times its
        legs. Those are looked up in `costs`, unless the vehicle has a matrix of its own."""
        shared = None if costs is None else self._by_site(costs, "the matrix of costs")
        prices = []
        for vehicle, own in zip(self._vehicles, self._own_costs, strict=True):
            if (matrix := own or shared) is None:
                raise ModelError(f"vehicle {vehicle.name!r} has no costs; pass a matrix to cost()")
            prices.append((matrix, plain(vehicle.rate), plain(vehicle.fixed_cost)))
        return self._priced(prices)

    def _priced(self, prices: list[tuple[Matrix, Any, Any]]) -> Expression:
        """The cost of all routes, given each vehicle's matrix, rate and fixed cost."""
        matrices = {id(matrix): matrix for matrix, _, _ in prices}
        tables = {key: Amounts(each, "costs", is_signed=True) for key, each in matrices.items()}
        tariffs = [(tables[id(matrix)], amount(rate, "rates")) for matrix, rate, _ in prices]
        fixed = [amount(each[2], "fixed costs", is_signed=True) for each in prices]
        units = [Fraction(rate, table.denominator) for table, rate in tariffs]
        # However fine this is, an objective can be rounded later.
        scale = lcm(*{x.denominator for x in units + fixed})
        sheets = {(table, rate): table.times(scale * rate) for table, rate in set(tariffs)}
        by_vehicle = [sheets[tariff] for tariff in tariffs]
        starts, ends = self._depot_legs(by_vehicle)
        rows = {id(sheet): self._onward(sheet, ends) for sheet in sheets.values()}
        onward = [rows[id(sheet)] for sheet in by_vehicle]
        terms: list[Expression] = []
        for stop, number in enumerate(self._numbers):
            legs = [each[stop] for each in onward]
            firsts = [(each[stop], 0) for each in starts]  # only if no other stop leads to it
            terms.append(Entry([*legs, legs[0]], number, self._nodes[stop]))
            if len(set(firsts)) == 1:
                terms.append(firsts[0][0] * (1 - self._arcs_into[stop]))
            else:
                terms.append(Entry([*firsts, (0, 0)], number, self._arcs_into[stop]))
        terms += [int(scale * c) * self._arcs_into[self._size + k] for k, c in enumerate(fixed)]
        whole = as_expression(sum(terms))
        if scale == 1:
            return whole
        kinds = {type(number) for each in prices for number in each[1:]}
        kind = mixture(kinds.union(*(table.kinds for table in tables.values())))
        return times(whole, Fraction(1, scale), kind)

    @override
    def capacity(self, demands: Any, kind: Hashable = None) -> Constraint:
        """Along each route, the sum of the demands so far stays between 0 and the vehicle's
        capacity for this `kind` of load. A negative demand unloads."""
        loads: list[Any] = [
            amount(x, "demands", is_signed=True) for x in self._by_stop(demands, "demands")
        ]
        unlimited = sum(load for load in loads if load > 0)
        sizes = [capacity_of(each, kind) for each in self._vehicles]
        if all(size is None for size in sizes):
            raise ModelError("no vehicle has a capacity; give some `csp.Vehicle(..., capacity=)`")
        limits = [unlimited if size is None else amount(size, "capacities") for size in sizes]
        largest = [max((limits[k] for k in each), default=0) for each in self._serving]
        self._refuse((s for s, load in enumerate(loads) if abs(load) > largest[s]), "can carry")
        scale = common_scale([loads, limits], "demands and capacities")
        gains = (*(int(scale * load) for load in loads), *[0] * (len(limits) + 1))
        tops = (*(int(scale * limit) for limit in limits), int(scale * max(limits)))
        highs: list[Expression] = [Constant(tops[0])] * self._size
        if len(set(tops)) > 1:
            highs = [Entry([tops], Constant(0), number) for number in self._numbers]
        fits = self._load(gains, (*highs, *map(Constant, tops)), scale)
        fits._ceilings, fits._limit = tops[:-1], ("capacity", kind)
        return self._never_negative(fits, gains, scale)

    @override
    def time_windows(
        self, travel: Any, opens: Any = None, closes: Any = None, *, service: Any = 0
    ) -> TimeWindows:
        """Service at each stop starts between `opens` and `closes`, and each vehicle keeps its
        hours. One that is early waits. The bounds may be expressions, or None for no bounds.
        A depot's entries, if it has any, hold for the vehicles that leave it or end there."""
        opens, closes, service = (
            as_table(given, what) if is_collection(given) else given
            for given, what in ((opens, "opens"), (closes, "closes"), (service, "service"))
        )
        matrix, size = self._by_site(travel, "the matrix of travel times"), self._size
        entries = Amounts(matrix, "travel times")
        stays = [amount(t, "service times") for t in self._by_stop(service, "service")]
        hours, curfews = self._shifts(opens, closes, service)
        dawn = min(each[0] for each in hours)
        firsts = as_bounds(
            self._by_stop(dawn if opens is None else opens, "opens"), "opening times"
        )
        lasts = (
            [] if closes is None else as_bounds(self._by_stop(closes, "closes"), "closing times")
        )
        scale = common_scale([entries.extremes, stays, *hours, firsts, lasts], "times")
        sheet, shifts = entries.times(scale), [[int(scale * t) for t in h] for h in hours]
        starts, ends = self._depot_legs([sheet] * len(hours))
        legs = with_stays(self._onward(sheet, ends), stays, scale)
        arrivals = [tuple(map(h[0].__add__, row)) for h, row in zip(shifts, starts, strict=True)]
        earliest, dawn = [min(each) for each in zip(*arrivals, strict=True)], int(scale * dawn)
        bounds = scaled_bounds(firsts + lasts, scale)
        # No vehicle needs to be later than this, so it stands in for a bound that is not given.
        known = [x.value if isinstance(x, Constant) else 1000 * FINEST for x in bounds]
        never = max(chain(known, *arrivals, *shifts)) + sum(map(max, legs))
        closings = [each[1] if len(each) > 1 else never for each in shifts]
        lows = (*bounds[:size], *[Constant(dawn)] * (len(hours) + 1))
        finishes = self._finishes(closings, curfews, scale, dawn)
        highs = (*(bounds[size:] or [Constant(never)] * size), *finishes, Constant(never))
        idle = (0,) * len(lows)
        outward = (*(time - dawn for time in earliest), *idle[size:])
        gains = (*legs, *[idle] * len(hours), outward)
        timing = TimeWindows(self, "time_windows", gains, lows, highs, False, "time", scale)
        timing._leave_by(arrivals, self._numbers)
        if curfews[0] is not None and all(each is curfews[0] for each in curfews):
            [timing._curfew] = scaled_bounds(curfews[:1], scale)
        self._refuse(timing._stranded(), "can reach in time")
        self._timings.append(timing._reach)
        return timing

    def _shifts(self, opens: Any, closes: Any, service: Any) -> tuple[list[list[Any]], list[Any]]:
        """By vehicle: the earliest time to drive off, and the latest to finish if there is one; and
        the closing time of its last depot if that is an expression, or else None."""
        openings, closings = self._by_depot(opens, "opens"), self._by_depot(closes, "closes")
        stays, hours = self._by_depot(service, "service"), []
        curfews = []
        for vehicle in self._vehicles:
            own = as_bounds(list(vehicle.hours or ()), "hours")
            firsts, lasts = own[:1], own[1:]
            if (opening := openings.get(vehicle.start)) is not None:
                firsts.append(amount(opening, "opening times of depots", is_signed=True))
            closing = closings.get(vehicle.end) if vehicle.returns else None
            curfews.append(closing if isinstance(closing, Expression) else None)
            if closing is not None and curfews[-1] is None:
                lasts.append(amount(closing, "closing times", is_signed=True))
            stay = amount(stays.get(vehicle.start, 0), "service times")
            hours.append([max(firsts, default=0) + stay, *sorted(lasts)[:1]])
        return hours, curfews

    def _finishes(
        self, closings: list[int], curfews: list[Any], scale: int, dawn: int
    ) -> Iterable[Expression]:
        """The latest time at each vehicle's own node. One that is unused is there at `dawn`."""
        for number, (closing, curfew) in enumerate(zip(closings, curfews, strict=True)):
            latest: Expression = Constant(closing)
            if curfew is not None:
                [scaled] = scaled_bounds([curfew], scale)
                latest = element([latest, scaled], as_expression(scaled < closing))
            if curfew is not None or closing < dawn:
                latest = element([Constant(dawn), latest], self._arcs_into[self._size + number])
            yield latest

    @override
    def served_by(self, vehicles: Any) -> Constraint:
        """Each stop that is visited has the vehicle whose name is its entry in `vehicles`."""
        pairs = zip(self._places, self._by_stop(vehicles, "vehicles"), strict=False)
        return all_of(self, [~self.visits(s) | (self.vehicle_of(s) == name) for s, name in pairs])

    # Data

    def _by_stop(self, given: Any, what: str) -> list[Any]:
        stops = self._places[: self._size]
        if not is_collection(given):
            return [given] * self._size
        if isinstance(given := as_table(given, what), list) and len(given) == len(self._sites):
            values = for_each(given, self._sites, what)[-self._size :]  # as the rows of a matrix
        else:
            values = for_each(given, stops, what)
        for stop, value in zip(stops, values, strict=True):
            if value is None:
                raise ModelError(f"{what} has no entry for {stop!r}")
        return values

    def _by_depot(self, given: Any, what: str) -> dict[Hashable, Any]:
        """The entries that the depots have, in a table for the stops. A default is not one."""
        depots = self._sites[: -self._size]
        if isinstance(given, Mapping):
            values = [given.get(depot) for depot in depots]
        elif isinstance(given, list) and len(given) == len(self._sites):
            values = for_each(given, self._sites, what)
        elif isinstance(given, list) and len(given) > self._size:  # so it is read by position
            by_position: dict[Hashable, Any] = dict(enumerate(given))
            values = [by_position.get(depot) for depot in depots]
        else:
            values = []
        return {depot: x for depot, x in zip(depots, values, strict=False) if x is not None}

    def _by_site(self, given: Any, what: str) -> Matrix:
        """A matrix over the depots and then the stops. No leg between depots is ever driven."""
        depots = len(self._sites) - self._size

        def unread(site: int) -> Iterable[int]:
            if site < depots:
                return range(depots)
            return [depots + stop for stop in self._forbidden(site - depots) if stop < self._size]

        return for_each_pair(given, self._sites, what, unread)

    def _depot_legs(self, sheets: list[list[Row]]) -> tuple[list[Row], list[Row]]:
        """By vehicle and stop, from each vehicle's own sheet: its first leg, and its last."""
        depots, starts, ends = len(self._sites) - self._size, [], []
        for vehicle, sheet in zip(self._vehicles, sheets, strict=True):
            start, end = self._sites.index(vehicle.start), self._sites.index(vehicle.end)
            starts.append(sheet[start][depots:])
            ends.append(tuple([row[end] if vehicle.returns else 0 for row in sheet[depots:]]))
        return starts, ends

    def _onward(self, sheet: list[Row], ends: list[Row]) -> list[Row]:
        """For each stop, the leg to each node."""
        depots = len(self._sites) - self._size
        pairs = zip(sheet[depots:], zip(*ends, strict=True), strict=True)
        return [(*row[depots:], *last, 0) for row, last in pairs]

    def _refuse(self, stops: Iterable[int], deed: str) -> None:
        if names := [self._places[s] for s in sorted(set(stops).difference(self._optional))]:
            raise ModelError(
                f"no vehicle {deed} the {'stops' if names[1:] else 'stop'} "
                f"{abridged(names, show=repr)}; mend the data, or allow skipping with `optional=`"
            )

    @override
    def _vehicles_for(self, stops: Row) -> Iterable[int]:
        return set(self._serving[stops[0]]).intersection(self._serving[stops[-1]])

    @override
    def _limits(self) -> dict[Hashable, str]:
        return dict(chain(*map(limits_of, reversed(self._vehicles))))

    def _number_of(self, vehicle: Any) -> int:
        names = self._places[self._size : self._depot]
        name = vehicle.name if isinstance(vehicle, Vehicle) else plain(vehicle)
        if isinstance(name, Expression) or name not in names:
            raise ModelError(f"{name!r} is not one of the vehicles {abridged(names, show=repr)}")
        return names.index(name)

    # The meaning

    @override
    def _routes_in(self, values: Sequence[Any]) -> list[list[int]] | None:
        found = super()._routes_in(values)
        for *stops, last in found or ():
            if not all(last - self._size in self._serving[stop] for stop in stops):
                return None
        return found

    @override
    def _read(self, values: Sequence[Any]) -> Any:
        if (found := self._routes_in(values)) is None:
            return None
        places, found = self._places, sorted(found, key=lambda route: route[-1])
        return {places[last]: [places[stop] for stop in stops] for *stops, last in found}

    @override
    def _ends_of(self, paths: Any) -> list[tuple[Any, Hashable]]:
        if has_labels(paths):
            numbered = [(self._number_of(k), path) for k, path in as_mapping(paths).items()]
        elif len(numbered := list(enumerate(paths))) > len(self._vehicles):
            raise ModelError(
                f"{len(numbered)} routes are hinted for {len(self._vehicles)} vehicles"
            )
        return [(path, self._vehicles[number].name) for number, path in numbered]

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        if self in flat.known and flat.known[self].least():
            return
        super()._enforce(flat, condition)
        for stop, x in enumerate(flat.numbers(self._numbers)):
            flat.spend(len(self._vehicles) >> 3)
            allowed = self._serving[stop] + [len(self._vehicles)] * (stop in self._optional)
            if len(allowed) <= len(self._vehicles):
                flat.program.add(Within(x, runs_of(allowed)), condition)

    @override
    def _fingerprint(self) -> Sequence[object]:
        return "fleet", tuple(map(tuple, self._serving)), *super()._fingerprint()
