"""Makes the tour of routes that describe themselves, with no Python work for each pair of stops.

The ring of a fleet leaves out the depot, and has the vehicles as its anchors. A route ends at its
own vehicle, so it starts at the one before: the arcs out of an anchor are the first legs of the
next vehicle.
"""

from __future__ import annotations

from itertools import permutations
from typing import Any

import numpy as np
from librt.vecs import extend, vec
from mypy_extensions import i64
from numpy.typing import NDArray

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Function, Linear
from csp.flat.program import Program
from csp.local.cells import ANY_VALUE, Shape, Sum
from csp.local.functions import Lookup
from csp.local.neighbourhood import Neighbourhood
from csp.local.network import Network
from csp.local.sequences.followers import Derived, Follower, Quantity
from csp.local.sequences.path_cells import TableCell
from csp.local.sequences.probing import weights_in
from csp.local.sequences.recognition import are_distinct, calls, descriptions, key_of
from csp.local.sequences.ring import FAR, NO_GAIN, Dimension, Ring, Tie
from csp.local.sequences.selectors import Integer, Selector
from csp.local.sequences.tour import Tour
from csp.tuning import TUNING

Array = NDArray[Any]
tuning = TUNING.sequences


def read_tours(program: Program, store: Store) -> list[Neighbourhood]:
    tours: list[Neighbourhood] = []
    for call in calls(program, "routes")[: tuning.most_tours]:
        xs = call.variables[:-1]
        plans = about(xs, descriptions(program, "plan"))
        is_in_range = all(x.least() >= 0 and x.most() < len(xs) for x in xs)
        if plans and is_in_range and are_distinct(xs) and call.variables[-1].most() > 0:
            dimensions = about(xs, descriptions(program, "dimension"))
            has_stops = len(xs) > plans[0].data[0] + 2
            if has_stops and (len(dimensions) + 2) * len(xs) ** 2 <= tuning.most_screened:
                tours.append(Reader(program, store, call, plans, dimensions).tour)
    return tours


def about(xs: list[FlatVar], items: list[Call]) -> list[Call]:
    """The items whose variables begin with these."""
    key = key_of(xs)
    return [item for item in items if key_of(item.variables[: len(xs)]) == key]


def as_vec(matrix: Array, so_far: vec[i64] | None = None) -> vec[i64]:
    """Row by row, so that its entries are never all Python objects at once."""
    flat = vec[i64]() if so_far is None else so_far
    for row in matrix:
        flat = extend(flat, row.tolist())
    return flat


class Reader:
    """It reads loads, times and pairs from the program, and then the costs from the evaluator."""

    def __init__(
        self, program: Program, store: Store, call: Call, plans: list[Call], dimensions: list[Call]
    ) -> None:
        self.store, self.xs, self.depot = store, call.variables[:-1], call.data[0]
        xs, depot = self.xs, self.depot
        self.vehicles: int = plans[0].data[0]
        self.nodes = nodes = len(xs) - bool(self.vehicles)
        self.ends = list(range(depot - self.vehicles, depot))  # the node at which each route ends
        self.ends = self.ends or [depot] * min(call.variables[-1].most(), nodes - 1)
        self.starts = self.ends[-1:] + self.ends[:-1]
        self.anchors = sorted(set(self.ends))
        self.stops = sorted(set(range(nodes)).difference(self.ends))
        self.is_open = np.zeros((nodes, nodes), bool)
        for stop in self.stops:
            store.spend(5 * nodes)
            self.is_open[stop, xs[stop].members()] = True
        self.is_open[self.anchors] = True
        self.close_arcs(program)
        self.is_allowed = self.is_open.copy()  # by the domains; loads and times close further arcs
        self.waits = np.zeros((nodes, nodes), np.float32)  # that each arc forces, in typical legs
        self.guide: Array | None = None  # the travel times, if there are any
        self.counts = self.results(calls(program, "arrivals"), xs[:depot] + xs[depot + 1 :])
        self.arrivals = self.counts  # these may be computed instead, one `count` for each node
        if not self.counts:
            found = about(xs[:depot] + xs[depot + 1 :], calls(program, "count"))
            self.arrivals = {x.data[0]: x.variables[-1] for x in found if 0 <= x.data[0] < nodes}
        self.lasts = self.results(calls(program, "lasts"), xs)
        made = [self.dimension(*each.data[1:]) for each in dimensions]
        self.ring = ring = Ring(
            nodes, self.starts, True, [x for x in made if x], self.ties(program, plans)
        )
        followers: list[Follower] = [
            Derived(self.counts, ring, Quantity.ARRIVALS, depot),
            Derived(self.lasts, ring, Quantity.LAST, depot),
            *(
                Derived(dict(enumerate(p.data[2:][:nodes])), ring, Quantity.RANK, depot)
                for p in plans
            ),
        ]
        for item, dimension in zip(dimensions, made, strict=True):
            if dimension is not None:
                followers.append(Derived(item.data[1], ring, Quantity.LEVEL, depot, dimension))
                for route, ceiling in enumerate(item.data[-1]):
                    dimension.ceilings[nodes + route] = ceiling
        for stop in self.stops:
            if (count := self.arrivals.get(stop)) is not None and count.is_fixed():
                self.is_open[self.anchors if count.least() else self.stops, stop] = False
        self.bar_vehicles()
        successors: list[Selector] = [Integer(x) for x in xs[:nodes]]
        followers = [each for each in followers if each.roots]
        self.tour = Tour(ring, successors, [], followers, set(), [call], self)
        self.has_costs, self.typical = False, 0.0

    def close_arcs(self, program: Program) -> None:
        """Presolve makes no hole in a wide domain, and leaves `x != value` as an item instead."""
        tails = {self.xs[stop].root(): stop for stop in self.stops}
        self.store.spend(10 * len(program.items))
        for item in program.items:
            if isinstance(item, Linear) and item.relation == Relation.NE and item.condition is None:
                item.normalise()
                if len(item.variables) == 1 and item.variables[0] in tails:
                    tail, (value, rest) = (
                        tails[item.variables[0]],
                        divmod(item.total, item.weights[0]),
                    )
                    head = self.xs[tail].scale * value + self.xs[tail].offset
                    if not rest and 0 <= head < self.nodes:
                        self.is_open[tail, head] = False

    def results(self, items: list[Call], successors: list[FlatVar]) -> dict[int, FlatVar]:
        """By node, the variables that one of the items derives from the successors."""
        found = [item.variables[len(successors) :] for item in about(successors, items)]
        return dict(enumerate(found[0][: self.nodes])) if found else {}

    def dimension(
        self,
        levels: dict[int, FlatVar],
        rows: Any,
        opening: FlatVar,
        closing: FlatVar | None,
        arrivals: Any,
        ceilings: Any,
    ) -> Dimension | None:
        """The level at an anchor is 0 on leaving, and the first legs make up for that."""
        nodes, stops = self.nodes, self.stops
        self.store.spend(10 * nodes * nodes)
        bounds = [
            b
            for x in (*levels.values(), opening, closing or opening)
            for b in (x.least(), x.most())
        ]
        if max(map(abs, bounds)) >= FAR >> 2:
            return None
        is_uniform = len(set(map(id, rows))) == 1
        table = np.array(rows[:1] if is_uniform else rows, np.int64)
        table = np.broadcast_to(table, (len(rows), len(rows)))
        gains = table[:nodes, :nodes].copy()
        lows = np.array([levels[x].least() if x in levels else 0 for x in range(nodes)])
        highs = np.array([levels[x].most() if x in levels else -1 for x in range(nodes)])
        gains[self.anchors] = table[self.depot, :nodes] + opening.least()
        for start, row in zip(self.starts, arrivals, strict=False):
            gains[start, stops] = row
        lows[self.anchors] = 0
        if not self.vehicles:
            gains[self.depot, self.depot] = NO_GAIN
            highs[self.depot] = FAR if closing is None else closing.most()
        is_late = lows[:, None] + gains > highs
        np.fill_diagonal(is_late, False)
        self.is_open &= ~is_late
        between = gains[np.ix_(stops, stops)]
        if not is_uniform and between.any():
            self.guide = np.abs(np.where(gains == NO_GAIN, 0, gains))
            self.waits += np.maximum(lows - highs[:, None] - gains, 0) / np.abs(between).mean()
        slots = nodes + len(self.ends)
        return Dimension(lows.tolist(), highs.tolist(), as_vec(gains), slots)

    def ties(self, program: Program, plans: list[Call]) -> list[list[Tie]]:
        """The pairs, and any other stops that presolve has found to share a route: they have one
        variable for their last stop, or for their vehicle's name, which is looked up by that."""
        stops_of: dict[FlatVar, list[int]] = {}
        for stop in self.stops:
            if (x := self.lasts.get(stop)) is not None and not x.is_fixed():
                stops_of.setdefault(x.root(), []).append(stop)
        by_name: dict[object, list[int]] = {}
        for item in program.items if self.vehicles else ():
            if isinstance(item, Function) and item.name == "element":
                *entries, index, name = item.variables
                names = key_of(entries[: self.vehicles]) if index.root() in stops_of else ()
                if len(set(names)) == self.vehicles:
                    key = names, key_of([name]), index.scale, index.offset
                    by_name.setdefault(key, []).extend(stops_of[index.root()])
        sides: dict[tuple[int, int], int] = {}
        for group in (*stops_of.values(), *by_name.values()):
            sides |= dict.fromkeys(permutations(set(group), 2), 0)
        for pickup, delivery in (pair for plan in plans for pair in plan.data[1]):
            sides[pickup, delivery], sides[delivery, pickup] = -1, 1
        ties: list[list[Tie]] = [[] for _ in range(self.nodes)]
        for (stop, other), side in sides.items():
            ties[stop].append(Tie(other, True, side))
        return ties

    def bar_vehicles(self) -> None:
        barred, nodes = self.ring.barred, self.nodes
        idle = {end for end in self.ends if end in self.arrivals and not self.arrivals[end].most()}
        for stop in self.stops if self.vehicles and self.lasts else ():
            self.store.spend(5 * self.vehicles)
            for end in idle.union(set(self.ends).difference(self.lasts[stop].members())):
                barred[(end - self.ends[0]) * nodes + stop] = 1

    # Costs. From here on it has the methods of a `Prober`.

    def attach(self, network: Network) -> None:
        """Read what each arc adds to the objective, from the look-ups and sums that make it up."""
        self.costs = np.zeros((self.nodes, self.nodes))  # whatever the vehicle
        self.own: list[tuple[int, int, Any]] = []  # a stop, a weight, and a row for each vehicle
        tails = {network.cell(self.xs[s]): s for s in self.stops if not self.xs[s].is_fixed()}
        roots = {network.decision(self.xs[stop]): stop for stop in tails.values()}
        fixed = {network.cell(self.xs[s]): s for s in self.stops if self.xs[s].is_fixed()}
        heads = {network.cell(x): k for k, x in self.arrivals.items() if not x.is_fixed()}
        counted = {network.decision(x): k for k, x in self.counts.items() if not x.is_fixed()}
        objective = network.objective
        weights = {} if objective is None else weights_in(network.evaluator, objective)
        for cell, weight in weights.items():
            self.store.spend(20 + 5 * self.nodes * isinstance(cell, TableCell | Lookup))
            if isinstance(cell, TableCell):
                column = cell.inputs[1]
                if (tail := tails.get(column, fixed.get(column))) is not None:
                    self.add_rows(tail, weight, cell.rows)
                elif column in heads and len(cell.rows) == self.vehicles + 1:
                    firsts = [weight * (row[0] - row[-1]) for row in cell.rows[:-1]]
                    self.costs[self.starts, heads[column]] += firsts
            elif isinstance(cell, Lookup) and cell.inputs[0] in roots:
                tail, entries = roots[cell.inputs[0]], np.array(list(cell.entries), float)
                places = (np.arange(self.nodes) - self.xs[tail].offset) // self.xs[tail].scale
                self.costs[tail] += weight * entries.take(places + cell.shift, mode="clip")
            elif cell in roots:
                tail = roots[cell]
                self.costs[tail] += weight * np.arange(self.nodes) / self.xs[tail].scale
            elif cell in counted:
                self.costs[self.stops, counted[cell]] += weight / self.counts[counted[cell]].scale
            if isinstance(cell, Sum) and cell.shape == Shape.PLAIN:
                for x, factor, value in zip(cell.inputs, cell.weights, cell.values, strict=True):
                    if value != ANY_VALUE and x in roots:
                        successor = self.xs[roots[x]]
                        head = successor.scale * value + successor.offset
                        self.costs[roots[x], head] += weight * factor

    def add_rows(self, tail: int, weight: int, rows: list[tuple[int, ...]]) -> None:
        if len(rows[0]) == len(self.xs) and len(rows) == 1:
            self.costs[tail] += weight * np.array(rows[0][: self.nodes], float)
        elif len(rows[0]) == len(self.xs) and len(rows) == self.vehicles + 1:
            self.own.append((tail, weight, rows))

    def sheets(self) -> tuple[list[Array], list[int]]:
        """The different matrices of costs, and the number of each route's."""
        numbers: dict[tuple[int, ...], int] = {}
        sheets: list[Array] = []
        chosen = []
        for vehicle in range(len(self.ends)):
            key = tuple([id(rows[vehicle]) for _, _, rows in self.own])
            has_room = (len(sheets) + 1) * self.nodes**2 <= tuning.most_screened >> 2
            if key not in numbers and (has_room or not sheets):
                self.store.spend(10 * self.nodes**2)
                numbers[key], sheet = len(sheets), self.costs.copy()
                for tail, weight, rows in self.own:
                    sheet[tail] += weight * np.array(rows[vehicle][: self.nodes], float)
                sheets.append(sheet)
            chosen.append(numbers.get(key, 0))
        return sheets, chosen

    def fill(self, *selectors: object) -> bool:
        """Give the ring its costs. Returns whether it can."""
        ring, stops = self.ring, self.stops
        sheets, chosen = self.sheets()
        self.measure(sheets[0])
        self.has_costs = self.typical > 0
        if not self.has_costs and self.guide is not None:
            # The objective is blind to the order, so the screen prefers arcs that take little time.
            sheets = [sheet * (1 + 2 * float(self.guide.max())) + self.guide for sheet in sheets]
            self.measure(sheets[0])
        for sheet in sheets:
            sheet[stops] -= (
                np.where(self.is_open, sheet, np.inf)[stops].min(1, keepdims=True).clip(max=FAR)
            )
        dearest = max(np.abs(sheet[self.is_open]).max() for sheet in sheets)
        # Costs that are too large for the screen are rounded. The evaluator still has them exactly.
        unit = max(dearest / (FAR // (128 * ring.slots**2)), 1.0)
        self.typical /= unit
        penalty = ring.penalty = 8 * int(ring.slots) * (int(dearest / unit) + 1)
        required = [stop for stop in stops if not self.is_open[stop, stop]]
        for sheet in sheets:
            whole = np.where(self.is_open, np.rint(sheet / unit), penalty).astype(np.int64)
            whole[required, required] = penalty * 3 // 2  # worse than one missing arc
            ring.costs = as_vec(whole, ring.costs)
        for route, number in enumerate(chosen):
            ring.sheets[self.nodes + route] = number * self.nodes**2
        return True

    def measure(self, sheet: Array) -> None:
        """Take from each arc between stops the cheapest ways in and out, which every solution pays.
        What remains tells which stops are close, however the objective was written."""
        self.store.spend(20 * self.nodes**2)
        between = np.ix_(self.stops, self.stops)
        gaps = sheet[between].astype(np.float32)
        np.fill_diagonal(gaps, np.inf)
        is_allowed = self.is_allowed[between]
        gaps[~is_allowed] = np.inf
        for axis in (0, 1):
            least = gaps.min(axis, keepdims=True)
            gaps -= np.where(np.isfinite(least), least, 0)
        finite = gaps[np.isfinite(gaps)]
        self.typical = float(finite.mean()) if finite.size else 0.0
        gaps += tuning.waiting_weight * self.typical * self.waits[between]
        gaps[~self.is_open[between]] = np.inf
        self.gaps = np.minimum(gaps, gaps.T)

    def nearest(self) -> vec[i64]:
        """For each node, all the stops from the nearest on. A stop's row begins with itself."""
        self.store.spend(20 * self.nodes**2)
        np.fill_diagonal(self.gaps, -np.inf)
        stops = np.array(self.stops, np.int32)
        rows = np.tile(stops, (self.nodes, 1))
        rows[stops] = stops[np.argsort(self.gaps, axis=1, kind="stable")]
        return as_vec(rows)
