"""No row, link, cut or reason may lose a solution."""

from itertools import permutations, product
from random import Random

import numpy as np
import pytest

import csp
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.adaptive import Adaptive
from csp.search.loop import Outcome
from tests.support.learning import SEEDS
from tests.support.linear_models import SCALES, Program, Routes
from tests.support.planning_models import dot
from tests.support.random_models import RandomModel
from tests.support.relaxed import Relaxed


def check_rows_and_cuts(model, presolve, at_most=None, room=None):
    """Returns the number of cuts."""
    relaxed = Relaxed(model, presolve, at_most, room=room)
    if relaxed.linear is None:
        return 0
    relaxed.list_solutions()
    rows = relaxed.linear.rows + relaxed.linear.links
    relaxed.check(rows)
    is_open = relaxed.solve_root()
    for _ in range(6):
        is_open = is_open and relaxed.bound.cut_root() and relaxed.search.settle_root()
    assert not (relaxed.search.is_impossible and relaxed.solutions)
    cuts = [row for row in relaxed.bound.program.pool if row.is_cut]
    relaxed.check(rows + cuts)
    return len(cuts)


@pytest.mark.parametrize("batch", range(2 * len(SEEDS)))
def test_nested_models(batch):
    for seed in range(20 * batch, 20 * batch + 20):
        case = RandomModel(seed)
        case.add_objective()
        check_rows_and_cuts(case.model, presolve=seed % 2 == 0, room=[None, None, 150][seed % 3])


def incumbent(case):
    """A limit on the cost, as if a solution had been found, or none."""
    return case.random.choice([None, case.random.choice([None, *case.costs.values()])])


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("scale", SCALES)
def test_rounding_cuts(scale, batch):
    cuts = 0
    for seed in range(6 * batch, 6 * batch + 6):
        case = Program(scale, seed)
        cuts += check_rows_and_cuts(case.model, seed % 2 == 0, incumbent(case))
    assert cuts or scale != "plain" or batch


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("unit", [1, 10**13])
@pytest.mark.parametrize("sizes", [[2] * 12, [2, 2, 2, 3, 3, 4, 5, 6]])
def test_reasons(sizes, unit, batch):
    """It lists a knapsack's best solutions, as a false nogood seldom loses the very best one."""
    random, model = np.random.default_rng([len(sizes), batch]), csp.Model()
    xs = [model.var(range(size)) for size in sizes]
    weights = random.integers(100, 900, (3, len(sizes))) // sizes
    gains = (weights.sum(axis=0) + random.integers(9, size=len(sizes))) * unit + 1
    rooms = weights @ sizes // 4
    model.add(dot(row, xs) <= room for row, room in zip(weights, rooms, strict=True))
    model.minimize(-dot(gains, xs))
    points = np.indices(sizes).reshape(len(sizes), -1).T
    points = points[(points @ weights.T <= rooms).all(axis=1)]
    least = int(np.sort(points @ gains)[-25])

    relaxed, found = Relaxed(model, False, -least, learn=True), []
    assert relaxed.solve_root()
    relaxed.search.start(Adaptive(list(relaxed.store.vars)))
    while relaxed.search.run() is Outcome.SOLUTION:
        found.append([x.min for x in relaxed.store.vars][: len(xs)])
    assert sorted(found) == points[points @ gains >= least].tolist()


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("kind", Routes.KINDS)
def test_tour_cuts_for_any_point(kind, batch):
    """The points are mixtures of permutations, so they break far more cuts than optima would."""
    cuts = dimensions = 0
    for seed in range(4 * batch, 4 * batch + 4):
        case = Routes(kind, seed)
        relaxed = Relaxed(case.model, presolve=seed % 2 == 0)
        if relaxed.linear is None:
            assert not case.costs
            continue
        bound, nodes = LpBound(relaxed.linear, relaxed.objective), range(len(case.x))
        tours = [[v + k for v, k in zip(each, case.offsets, strict=True)] for each in case.costs]
        for tour in relaxed.linear.tours:
            dimensions += len(tour.dimensions)
            for _ in range(8):
                mixed = [case.random.sample(nodes, len(nodes)) for _ in range(seed % 3 + 1)]
                for column, share in arc_columns(tour, mixed).items():
                    column.point = share
                for cut in bound.tour_cuts():
                    cuts += 1
                    for heads in tours:
                        point = arc_columns(tour, [heads])
                        total = sum(map(lambda c, w, p=point: w * p[c], cut.columns, cut.weights))
                        assert cut.low <= total <= cut.high
    assert batch or (cuts and (dimensions or kind == "tour"))


def arc_columns(tour, mixed):
    """The value of each arc's column, as the mean over some lists of successors."""
    point = {}
    for tail, arcs in enumerate(tour.arcs):
        for head, arc in arcs.items():
            share = sum(heads[tail] == head for heads in mixed) / len(mixed)
            point[arc.column] = (share - arc.constant) * arc.weight
    return point


def table_of(x, y, z, unit):
    rows = [(a, b, unit * (6 - a - b)) for a, b in product(range(4), repeat=2)]
    return csp.table([x, y, z], rows)


def cheapest(costs, xs):
    return sum(map(csp.element, costs, xs))


NEAR = [[0, 1, 5, 5], [1, 0, 5, 5], [5, 5, 0, 1], [5, 5, 1, 0]]
FIRST = [[0, 3, 3, 3]] * 4
STEPS = [(at, step, at + step) for at in range(4) for step in range(4 - at)]
# For variables in 0..3 and one in 0..600: constraints, and a cost that bounds alone underestimate.
KINDS = {
    "sum": lambda a, b, c, d, w: ([a + b + c + d >= 5], a + b + c + 2 * d),
    "equation": lambda a, b, c, d, w: ([a + b + c == d + 3], a + b + 2 * c),
    "precedence": lambda a, b, c, d, w: ([a + 1 <= b], 2 * b - 3 * a),
    "clause": lambda a, b, c, d, w: ([(a >= 2) | (b >= 2) | (c == 3)], a + b + c),
    "conditional sum": lambda a, b, c, d, w: ([csp.implies(a == 0, b + c >= 4)], 9 * a + b + c),
    "count": lambda a, b, c, d, w: ([csp.count([a, b, c, d], 3) == 2], a + b + c + d),
    "constant element": lambda a, b, c, d, w: ([], csp.element([9, 4, 2, 0], a) + 3 * a),
    "element": lambda a, b, c, d, w: ([], csp.element([b + 9, c + 5, d + 3, w], a) + 4 * a),
    "matrix element": lambda a, b, c, d, w: ([], csp.element(NEAR, (a, b)) + 2 * a - 2 * b),
    "maximum of shifts": lambda a, b, c, d, w: ([], 2 * csp.maximum([a + 1, b - 1]) - a - b),
    "maximum": lambda a, b, c, d, w: ([], 3 * csp.maximum([a, b, c]) - a - b - c),
    "minimum": lambda a, b, c, d, w: ([], a + b + c - 3 * csp.minimum([a, b, c])),
    "abs": lambda a, b, c, d, w: ([], 2 * abs(w - 300) + w),
    "product": lambda a, b, c, d, w: ([], 3 * w - a * w),
    "quotient": lambda a, b, c, d, w: ([], w - 7 * (w // 7)),
    "remainder": lambda a, b, c, d, w: ([], a - a % 3),
    "not equal": lambda a, b, c, d, w: ([a != b], a + b),
    "conditional not equal": lambda a, b, c, d, w: ([csp.implies(c == 0, a != b)], a + b + 9 * c),
    "conditional set": lambda a, b, c, d, w: ([csp.implies(c == 0, a.is_in([1, 3]))], a + 9 * c),
    "forbidden rows": lambda *x: (
        [~csp.table(x[:3], [(0, 0, 0), (1, 2, 3)])],
        cheapest(FIRST, x[:3]),
    ),
    "values of a look-up": lambda a, b, c, d, w: (
        [csp.all_different([csp.element([0, 0, 1, 2], x) for x in (a, b)])],
        a + b,
    ),
    "all_different": lambda *x: ([csp.all_different(x[:3])], cheapest(FIRST, x[:3])),
    "count_distinct": lambda *x: ([csp.count_distinct(x[:4]) >= 3], cheapest(FIRST, x[:4])),
    "inverse": lambda a, b, c, d, w: ([csp.inverse([a, b], [c, d])], a - c),
    "circuit": lambda *x: ([csp.circuit(x[:4])], cheapest(NEAR, x[:4])),
    "subcircuit": lambda *x: ([csp.circuit(x[:4], optional=True)], cheapest(FIRST, x[:4])),
    "regular": lambda *x: ([csp.regular(x[:4], STEPS, 0, [3])], sum(x[:4])),
    "short table": lambda *x: ([csp.table(x[:2], [(csp.ANY, 3), (3, csp.ANY)])], sum(x[:2])),
    "table of pairs": lambda *x: ([csp.table(x[:2], [(0, 3), (2, 2), (3, 0)])], sum(x[:2])),
    "small table": lambda a, b, c, d, w: ([table_of(a, b, c, 1)], a + b + c),
    "wide table": lambda a, b, c, d, w: ([table_of(a, b, w, 100)], 100 * (a + b) + w),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_raises_the_bound_and_keeps_its_solutions(kind):
    model = csp.Model()
    constraints, cost = KINDS[kind](*model.vars(4, range(4)), model.var(range(601)))
    model.add(constraints)
    model.minimize(cost)
    check_rows_and_cuts(model, presolve=False)
    relaxed = Relaxed(model, presolve=False)
    plain = relaxed.objective.min
    assert relaxed.solve_root()
    assert plain < relaxed.objective.min <= model.solve(brancher=csp.in_order([])).objective


@pytest.mark.parametrize("unit", [10**6, 10**9, 10**12, 10**14])
def test_huge_costs_leave_the_bound_as_tight(unit):
    """An assignment's relaxation is exact, so only rounding the multipliers can lose anything."""
    random, model = Random(0), csp.Model()
    costs = [[random.randrange(unit, 50 * unit) for _ in range(6)] for _ in range(6)]
    xs = model.vars(6, range(6))
    model.add(csp.all_different(xs))
    model.minimize(cheapest(costs, xs))
    optimum = min(sum(map(list.__getitem__, costs, order)) for order in permutations(range(6)))
    relaxed = Relaxed(model, presolve=False)
    assert relaxed.solve_root()
    assert 0 <= optimum - relaxed.objective.min <= optimum // 10**12
