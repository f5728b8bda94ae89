"""The cells of local search, against the meaning of random models."""

import itertools
import math
import random

import pytest

import csp
from csp.local.network import Network
from tests.support.inside import built_from
from tests.support.random_models import RandomModel


def network_of(built):
    return Network(built.outline, built.store, built.test_of)


def values_of(decision):
    return [decision.member(place) for place in range(decision.size())]


def state_of(network):
    evaluator = network.evaluator
    assert evaluator.broken_count == sum(cell.excess != 0 for cell in evaluator.cells)
    return [(cell.value, cell.excess) for cell in evaluator.cells]


def solutions_of(model, built):
    """The model's assignments at which no cell has an excess; None if there are too many to try."""
    network = network_of(built)
    evaluator, decisions = network.evaluator, list(dict.fromkeys(network.decisions.values()))
    if math.prod(each.size() for each in decisions) > 1500:
        return None
    cells = network.cells(built.outline.variables[: len(model.variables)])
    found = set()
    for values in itertools.product(*map(values_of, decisions)):
        for decision, value in zip(decisions, values, strict=True):
            evaluator.assign(decision, value)
        evaluator.keep()
        if not evaluator.broken:
            pairs = zip(cells, model.variables, strict=True)
            found.add(tuple(built.codes.decode(cell.value, x) for cell, x in pairs))
    return found


def check_moves_and_undos(built, draw):
    network = network_of(built)
    evaluator, decisions = network.evaluator, list(network.decisions.values())

    def move():
        for decision in draw.choices(decisions, k=draw.randint(1, 3)):
            evaluator.assign(decision, draw.choice(values_of(decision)))
        return evaluator.settle()

    def violation():
        return sum(abs(cell.excess) for cell in evaluator.cells)

    for _ in range(20 if decisions else 0):
        before, start = state_of(network), violation()
        assert move() == pytest.approx(violation() - start)
        midway, mark = state_of(network), evaluator.mark()
        move()
        if draw.random() < 0.5:
            evaluator.undo_to(mark)
            assert state_of(network) == midway
        if draw.random() < 0.5:
            evaluator.undo()
            assert state_of(network) == before
        evaluator.keep()
        assert set(evaluator.broken) == {cell for cell in evaluator.cells if cell.excess}
    fresh = network_of(built)
    for root, decision in network.decisions.items():
        fresh.evaluator.assign(fresh.decisions[root], decision.value)
    fresh.evaluator.keep()
    assert state_of(fresh) == state_of(network)


@pytest.mark.parametrize("presolve", [True, False])
def test_random_models(presolve):
    compared = 0
    for seed in range(120):
        case = RandomModel(seed)
        print(f"\nseed {seed}\n{case.model}")  # shown on failure
        built = built_from(case.model, lists=True, presolve=presolve)
        if built.outline is None:
            continue
        check_moves_and_undos(built, case.random)
        if (found := solutions_of(case.model, built)) is not None:
            assert found == set(case.solutions())
            compared += 1
    assert compared > 60


def tasks(xs):
    return [csp.Task(xs[0], 2), csp.Task(xs[1], 1), csp.Task(xs[2], xs[3])]


STEPS = [(0, 0, 0), (0, 1, 0), (0, 1, 1), (1, 2, 2), (2, 0, 0), (2, 3, 2), (2, 2, 1)]
GLOBALS = {
    "all_different": lambda xs: csp.all_different([xs[0], xs[1] + 1, 500 * xs[2], xs[3]]),
    "circuit": csp.circuit,
    "subcircuit": lambda xs: csp.circuit(xs, optional=True),
    "routes": lambda xs: csp.routes(dict(enumerate(xs[1:], 1)), vehicles=2, optional=[1]),
    "inverse": lambda xs: csp.inverse(xs[:2], xs[2:]),
    "regular": lambda xs: csp.regular(xs, STEPS, 0, [2]),
    "table": lambda xs: csp.table(xs, [(0, csp.ANY, 1, 2), (3, 3, csp.ANY, 0), (1, 2, 3, 0)]),
    "no_overlap": lambda xs: csp.no_overlap(tasks(xs)),
    "set-ups": lambda xs: csp.no_overlap(tasks(xs), setup=[[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "cumulative": lambda xs: csp.cumulative(tasks(xs), [1, 2, 1], 2),
    "reservoir": lambda xs: csp.reservoir(xs[:3], [2, xs[3] - 2, -1], 0, 2),
    "count_distinct": lambda xs: csp.count_distinct(xs) == 3,
    "element": lambda xs: csp.element(xs, xs[0]) > csp.maximum(xs[2:]) - csp.minimum(xs[:2]),
}


@pytest.mark.parametrize("name", GLOBALS)
def test_a_violation_is_zero_exactly_when_the_constraint_holds(name):
    model = csp.Model()
    xs = model.vars(4, range(4))
    model.add(GLOBALS[name](xs))
    built = built_from(model, lists=True)
    expected = {solution.values for solution in model.solutions()}
    assert solutions_of(model, built) == expected != set()
    check_moves_and_undos(built, random.Random(name))


def test_what_bounds_and_equations_determine_is_no_decision():
    model = csp.Model()
    xs, top, total = model.vars(3, range(9)), model.var(range(50)), model.var(range(99))
    model.add(csp.all_different(xs), (top >= 2 * x for x in xs), total == xs[0] + 3 * xs[1] + xs[2])
    model.minimize(top + total + 4 * csp.any_of([xs[0] < xs[1], xs[1] < xs[2]]))
    network = network_of(built_from(model))
    assert [root.index for root in network.decisions] == [0, 1, 2]
    for decision, value in zip(network.decisions.values(), [3, 1, 5], strict=True):
        network.evaluator.assign(decision, value)
    network.evaluator.keep()
    assert network.objective.value == 10 + 11 + 4


@pytest.mark.parametrize("pauses", [False, True])
def test_the_cells_of_a_calendar(pauses):
    model, closed = csp.Model(), {2, 3, 6}
    calendar = csp.Calendar((time, time + 1) for time in closed)
    task = model.task(range(9), range(4), optional=True, calendar=calendar, pauses=pauses)
    model.add(task.end <= 8)
    expected = set()
    for start, work, present in itertools.product(range(9), range(4), [False, True]):
        times = [t for t in range(start, 20) if not (pauses and t in closed)][:work]
        fits = not work or closed.isdisjoint([start, *times])
        if (fits or not present) and (times[-1] + 1 if work else start) <= 8:
            expected.add((start, work, present))
    built = built_from(model, lists=True)
    assert solutions_of(model, built) == expected
    check_moves_and_undos(built, random.Random(0))
