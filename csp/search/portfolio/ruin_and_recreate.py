"""Good routes by a local search on arcs, loads and times alone. The engine verifies each."""

from statistics import fmean, median
from typing import Final, final

from librt.random import Random

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.structure import Tour
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.tour import DimensionLimits, TourArcs
from csp.search.portfolio.relaxation import Relaxation
from csp.search.portfolio.ruin_walk import FAR, RuinWalk, WalkDimension
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

tuning: Final = TUNING.ruin_and_recreate

Costs = list[dict[int, int]]  # by tail and head


@final
class RuinAndRecreate(Member):
    """Repeats the annealing, each time more slowly. That sees only arcs and dimensions, so a round
    of search checks its routes, and the member's share falls while they yield no solution."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__("ruin and recreate", can_prove=False)
        self.relaxation: Final = relaxation
        self.rounds: Final = relaxation.rounds
        self.hope = tuning.full_share if self.rounds.structure.of(Tour) else 0.0
        self.credit = -relaxation.set_up_work
        self.walk: RuinWalk | None = None
        self.typical = 0.0
        self.cooling = tuning.first_cooling
        self.progress = 0.0  # of the current annealing, from 0 to 1
        self.offered = FAR  # the walk's cost of the routes that the engine was last given

    @override
    def share(self) -> float:
        return self.hope

    @override
    def turn(self) -> News | None:
        rounds, store = self.rounds, self.rounds.store
        if not rounds.to_root():
            return News.PROOF
        model = self.relaxation.model()
        if self.walk is None and model.tours:
            self.walk, self.typical = walk_on(model, model.tours[0], rounds.random)
        if (walk := self.walk) is None:
            self.hope = 0.0
            return None
        end = store.work() + tuning.turn_work
        while store.work() < end and self.progress < 1:
            heat = (tuning.cold / tuning.hot) ** self.progress
            walk.move(store, self.typical * tuning.hot * heat)
            self.progress += 1 / (self.cooling * walk.nodes)
        if self.progress >= 1:
            self.progress, self.cooling = 0.0, min(2 * self.cooling, tuning.longest_cooling)
            self.hope = max(tuning.cooled_fading * self.hope, tuning.least_share)
        if walk.best_cost >= min(self.offered, walk.penalty // 2):
            return None
        self.offered, tour = walk.best_cost, model.tours[0].tour
        arcs = [(tour.successors[i], j) for i, j in walk.best_arcs() if i != tour.depot]
        rounds.start([Atom(x.var, Relation.EQ, head - x.offset) for x, head in arcs])
        found = rounds.finds(tuning.failures)
        self.hope = tuning.full_share if found else tuning.rejected_fading * self.hope
        return News.SOLUTION if found else None


def walk_on(model: LinearModel, tour: TourArcs, random: Random) -> tuple[RuinWalk | None, float]:
    """A walk if the tour suits one, and the cost of a typical arc."""
    nodes, anchors = range(len(tour.arcs)), anchors_of(tour)
    stops = [node for node in nodes if node not in anchors]
    if len(stops) < 3 or not anchors:
        return None, 0.0
    model.store.spend(len(nodes) ** 2 * 40 * (2 + len(tour.dimensions)))
    costs = reduced(arc_costs(model, tour), stops)
    slots = len(nodes) + len(anchors)
    penalty = 4 * slots * max(abs(cost) for row in costs for cost in row.values()) + 4
    if 8 * slots * penalty > FAR:
        return None, 0.0
    matrix = [costs[i].get(j, penalty * (1 + (i != j))) for i in nodes for j in nodes]

    def nearest(i: int) -> list[int]:
        out, back = matrix[i * len(nodes) : (i + 1) * len(nodes)], matrix[i :: len(nodes)]
        return sorted(stops, key=lambda j: (j != i, min(out[j], back[j])))

    dimensions = [walk_dimension(each, nodes, slots) for each in tour.dimensions]
    walk = RuinWalk(matrix, list(map(nearest, nodes)), anchors, dimensions, penalty, random)
    return walk, fmean(median(costs[stop].values()) for stop in stops)


def anchors_of(tour: TourArcs) -> list[int]:
    """Where each route starts. In a circuit, the nodes without a load or a time are depots."""
    if (vehicles := tour.tour.vehicles) is not None:
        return [tour.depot] * min(int(vehicles.max()), len(tour.arcs) - 1)
    stops = {node for each in tour.dimensions for node in each.lows}
    return [node for node in range(len(tour.arcs)) if node not in stops] if stops else [0]


def arc_costs(model: LinearModel, tour: TourArcs) -> Costs:
    """What each arc adds to the objective: itself, or through a column that is a sum of arcs."""
    columns = {arc.column for row in tour.arcs for arc in row.values()}
    weights = dict(model.cost.terms)
    for row in model.rows + model.links:
        if row.low == row.high:
            model.store.spend(10 * len(row.weights))
            terms = dict(zip(row.columns, row.weights, strict=True))
            others = [column for column in terms if column not in columns]
            if len(others) == 1 and others[0] in weights and abs(terms[others[0]]) == 1:
                factor = -weights.pop(others[0]) * terms.pop(others[0])
                for column, weight in terms.items():
                    weights[column] = weights.get(column, 0) + factor * weight
    # Of two arcs that are each other's negation, one bears the whole difference.
    costs = [
        {j: weights.get(arc.column, 0) * (arc.weight > 0) for j, arc in row.items()}
        for row in tour.arcs
    ]
    if tour.depot >= 0:
        costs[tour.depot] = dict.fromkeys(range(len(costs)), 0)
    return costs


def reduced(costs: Costs, stops: list[int]) -> Costs:
    """Subtract from each stop's arcs the cheapest way in and out, which every solution pays.
    What remains tells which stops are close, however the objective was written."""
    for stop in stops:
        rows = [row for row in costs if stop in row]
        least = min((row[stop] for row in rows if row is not costs[stop]), default=0)
        for row in rows:
            row[stop] -= least
    for stop in stops:
        least = min((cost for head, cost in costs[stop].items() if head != stop), default=0)
        costs[stop] = {head: cost - least for head, cost in costs[stop].items()}
    return costs


def walk_dimension(limits: DimensionLimits, nodes: range, slots: int) -> WalkDimension:
    lows, highs = ([ends.get(i, 0) for i in nodes] for ends in (limits.lows, limits.highs))
    gain = limits.dimension.gain
    gains = [min(max(gain(i, j), -2 * FAR), 2 * FAR) for i in nodes for j in nodes]
    return WalkDimension(lows, highs, gains, slots)
