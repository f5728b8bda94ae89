"""Finding and breaking symmetry, here on the only store of a search, against brute force."""

import itertools
import math
import random

import numpy as np
import pytest

import csp
from csp.build.snapshot import Snapshot
from csp.engine.clock import Clock
from csp.engine.store import Store
from csp.symmetry.breaking import break_swaps
from csp.symmetry.detection import Symmetries
from csp.symmetry.graph import Graph
from tests.support.effort import EFFORT
from tests.support.symmetric_models import Plain, SymmetricModel


@pytest.fixture
def broken(monkeypatch):
    """Breaks the symmetry of each store, in a random order. Lists the stores with their swaps."""
    build, found, rng = Snapshot.build, [], random.Random(0)

    def build_and_break(self, needs, clock):
        built = build(self, needs._replace(wants_outline=True), clock)
        if built.outline is not None:
            roots = [x.index for x in built.outline.variables if x.is_decision and not x.is_fixed()]
            weights = {k: rng.random() for k in roots if built.by_root[k] is not None}
            symmetries = Symmetries(built.outline, set(weights), Graph(built.store, 10**9))
            ordered = {k: built.by_root[k] for k in symmetries.order(weights)}
            break_swaps(built.encoder, symmetries.swaps, ordered)
            found.append((built, symmetries.swaps))
        return built

    monkeypatch.setattr(Snapshot, "build", build_and_break)
    return found


def swapped(built, swap, solution):
    """The image of a solution, in the places that the swap names."""
    place = {k: built.by_root[k].index for k in swap.images}
    values = {k: solution[place[k]] for k in swap.images}
    return {
        place[image]: swap.renamings.get(k, {}).get(values[k], values[k])
        for k, image in swap.images.items()
    }


def test_swaps_turn_solutions_into_solutions_and_one_of_each_orbit_is_kept(broken):
    cut = 0
    for seed in range(60 * EFFORT):
        case = SymmetricModel(seed)
        broken.clear()
        expected, kept = case.solutions(), {each.values for each in case.model(False).solutions()}
        assert kept <= expected, seed
        cut += len(kept) < len(expected)
        built, swaps = broken[0] if broken else (None, [])
        roots = sorted(x.index for x in built.structure.decisions) if swaps else []
        by_roots = {tuple(each[k] for k in roots): each for each in expected}
        reached, pending = set(kept), list(kept)
        while pending:
            solution = pending.pop()
            for swap in swaps:
                changes = swapped(built, swap, solution)
                image = by_roots[tuple(changes.get(k, solution[k]) for k in roots)]
                pending += [] if image in reached else [image]
                reached.add(image)
        assert reached == expected, seed
    assert cut >= 20


def test_the_optimum_is_kept(broken):
    for seed in range(1000, 1000 + 60 * EFFORT):
        case = SymmetricModel(seed)
        best = min((case.cost(Plain, each) for each in case.solutions()), default=None)
        assert case.model(True).solve().objective == best, seed
    assert sum(bool(swaps) for _, swaps in broken) >= 15


@pytest.mark.parametrize("spelling", ["maximum", "variable"])
def test_the_lowest_highest_colour_is_kept_whatever_tells_the_colours_apart(broken, spelling):
    for seed in range(40 * EFFORT):
        rng = random.Random(seed)
        edges = [pair for pair in itertools.combinations(range(4), 2) if rng.random() < 0.5]
        domains = [range(5)] * 4
        for k in rng.sample(range(4), rng.choice([0, 0, 1, 4])):
            domains[k] = [v for v in range(5) if v != seed % 5]
        limit, least = (rng.randrange(8), rng.randrange(2)), rng.choice([0, 0, 2])
        covered = rng.choice([4, 4, 3])

        def rules(lib, xs, edges=edges, limit=limit):
            return [*(xs[a] != xs[b] for a, b in edges), lib.count(xs, limit[0]) <= limit[1]]

        model = csp.Model()
        xs, top = [model.var(each) for each in domains], model.var(range(least, 5))
        model.add(rules(csp, xs))
        is_exact = spelling == "maximum"
        model.add(
            top == csp.maximum(xs[:covered]) if is_exact else [x <= top for x in xs[:covered]]
        )
        model.minimize(top)
        highest = {max(s[:covered]) for s in itertools.product(*domains) if all(rules(Plain, s))}
        costs = [max(each, least) for each in highest if each >= least or not is_exact]
        assert model.solve().objective == min(costs, default=None), seed
    assert sum(any(swap.renamings for swap in swaps) for _, swaps in broken) >= 5


def partitions(spelling):
    """Five different things in three interchangeable bins."""
    model, sizes = csp.Model(), np.arange(1, 6)
    if spelling == "booleans":
        x = model.bool_array((5, 3))
        model.add(x.sum(axis=1) == 1, sizes @ x <= 8)
    elif spelling == "bin_packing":
        model.add(csp.bin_packing(model.array(5, range(3)), sizes, [8] * 3))
    elif spelling == "labels":
        x = model.array(5, ["red", "green", "blue"])
        model.add(sizes @ (x == name) <= 8 for name in ("red", "green", "blue"))
    else:
        x = model.bool_array((5, 3))
        model.add(x.sum(axis=1) == 1)
        for on in x.T:
            tasks = [csp.Task(0, 1, present=each) for each in on]
            model.add(csp.cumulative(tasks, sizes, 8))
    return model


@pytest.mark.parametrize("spelling", ["booleans", "bin_packing", "labels", "tasks"])
def test_interchangeable_bins_leave_each_partition_once(broken, spelling):
    expected = set()
    for bins in itertools.product(range(3), repeat=5):
        parts = frozenset(frozenset(k + 1 for k in range(5) if bins[k] == b) for b in range(3))
        expected |= {parts} if max(map(sum, parts)) <= 8 else set()
    assert partitions(spelling).count() == len(expected)


def test_identical_people_are_sorted(broken):
    model = csp.Model()
    x = model.array((3, 2), range(3))
    model.add(csp.regular(row, {0: {0: 0, 1: 1, 2: 0}, 1: {0: 0}}, 0, [0, 1]) for row in x)
    model.add(x.sum() <= 11)
    assert model.count() == math.comb(7 + 2, 3) - 1


def test_a_predicate_keeps_its_variables_and_their_values_in_place(broken):
    model = csp.Model()
    x = model.array(4, range(4))
    model.add(csp.all_different(x), csp.predicate(lambda a, b: a > b + 1, x[:2]))
    assert {each.values[:2] for each in model.solutions()} == {(2, 0), (3, 0), (3, 1)}
    assert model.count() == 3


def test_a_graph_refuses_what_is_no_automorphism():
    graph = Graph(Store(Clock()), 10**6)
    a, b, c, d, e = map(graph.node, "xxxxy")
    for end, label in ((a, "one"), (b, "one"), (c, "other")):
        graph.link(d, label, end)
    assert graph.is_kept_by({a: b, b: a})
    for images in ({a: c, c: a}, {a: d, d: a}, {a: b}, {e: graph.node("z"), e + 1: e}):
        assert not graph.is_kept_by(images)
