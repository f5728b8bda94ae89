"""Sizes at which a constraint changes its method, or a propagation becomes long."""

import itertools
from collections import Counter
from random import Random

import pytest
from librt.vecs import vec

import csp
from csp.build.built import Built
from csp.constraints import all_different
from csp.engine.clock import Clock
from csp.engine.shifted import Shifted
from csp.propagators.scheduling.activities import Activity, sort_by_key
from csp.testing import check_constraint
from tests.support.inside import built_from, enumeration_run

WALL = [csp.Task(start, 1) for start in [*range(-30, 0), 3, *range(7, 37)]]


def test_no_overlap_of_many_tasks_agrees_with_its_meaning():
    def build(x, y, z, d, p):
        return csp.no_overlap(
            [*WALL, csp.Task(x, 2), csp.Task(y, d), csp.Task(z, 1, present=p > 0)]
        )

    values = {"x": range(6), "y": range(7), "z": range(7), "d": range(3), "p": range(2)}
    check_constraint(build, values=values, examples=6)


def test_no_overlap_of_many_tasks_counts_right():
    model = csp.Model()
    model.add(csp.no_overlap([*WALL, *(model.task(range(-5, 9), d) for d in (2, 2, 1))]))
    assert model.count() == sum(
        len({x, x + 1, y, y + 1, z} - {3}) == 5
        for x, y, z in itertools.product(range(6), range(6), range(7))
    )


@pytest.mark.parametrize(("starts", "status"), [(62, "SATISFIED"), (61, "UNSATISFIABLE")])
def test_no_overlap_of_many_tasks_fills_a_machine_exactly(starts, status):
    model = csp.Model()
    tasks = [model.task(range(starts), 1) for _ in range(62)]
    model.add(csp.no_overlap(tasks))
    result = model.solve(brancher=csp.in_order([task.start for task in tasks]))
    assert result.status is csp.Status[status]


def test_all_different_of_many_sees_too_few_values():
    model = csp.Model()
    model.add(csp.all_different(model.vars(400, range(399))))
    assert model.solve().stats.choices == 0


@pytest.mark.parametrize("options", [{}, {"exempt": 0}])
def test_lazy_all_different_agrees_with_its_meaning(options, monkeypatch):
    monkeypatch.setattr(all_different, "MOST_EAGER", 1)
    check_constraint(lambda *xs: csp.all_different(xs, **options), values=range(5), examples=20)


def test_all_different_of_very_many_makes_no_holes_unless_it_overlaps_another(monkeypatch):
    def prunings(slopes):
        model = csp.Model()
        q = model.vars(40, range(40))
        model.add(csp.all_different([q[r] + slope * r for r in range(40)]) for slope in slopes)
        model.add(q[0] == 20)
        built = built_from(model, lists=True, presolve=False)
        assert built.store.propagate()
        return sum(not x.contains(20) for x in built.declared)

    monkeypatch.setattr(all_different, "MOST_EAGER", 30)
    monkeypatch.setattr(all_different, "LARGEST_MATCHED", 30)
    assert (prunings([0]), prunings([0, 1])) == (0, 39)


def test_rectangles_may_lie_as_far_apart_as_integers_can():
    model = csp.Model()
    xs, ys = ([model.task([-(2**60), 2**60 - 1], 1) for _ in range(2)] for _ in range(2))
    model.add(csp.no_overlap_2d(xs, ys))
    assert model.count() == 4 * 3


def test_sorting_tasks_looks_at_the_clock():
    built = Built.unconstrained([], Clock(0))
    one = built.encoder.constant(1)
    tasks = [
        Activity(Shifted(one, 0), one, Shifted(one, 1), built.encoder.truth(True), one)
        for _ in "ab"
    ]
    tasks[0].key = 1
    with pytest.raises(csp.LimitReached):
        sort_by_key(built.store, vec[Activity](tasks))


@pytest.mark.parametrize("capacity", [1, 2])
def test_a_schedule_for_many_tasks_takes_quadratic_work(capacity):
    """Each choice moves every other task, but no more: no run of a propagator is quadratic."""
    size, model = 600 if csp.COMPILED else 100, csp.Model()
    lengths = Random(1).choices([1, 2, 3], k=size)
    tasks = [model.task(range(4 * size), length) for length in lengths]
    model.add(csp.no_overlap(tasks) if capacity == 1 else csp.cumulative(tasks, [1] * size, 2))
    run = enumeration_run(model)
    assert run.enumeration.advance()
    starts = run.solution().values
    load = Counter(
        t for start, n in zip(starts, lengths, strict=True) for t in range(start, start + n)
    )
    assert max(load.values()) <= capacity
    assert run.store.work() < 100 * size**2


def test_a_complete_hint_costs_one_propagation():
    model, random = csp.Model(), Random(0)
    tasks = [model.task(range(4000), 2) for _ in range(2000)]
    starts = random.sample(range(0, 4000, 2), len(tasks))
    model.add(csp.no_overlap(tasks))
    model.hint({task.start: start for task, start in zip(tasks, starts, strict=True)})
    result = model.solve(restarts=False)
    assert [result.solution[task.start] for task in tasks] == starts
    assert result.stats.propagations < 10


def test_a_timetable_that_spares_the_trail_counts_right(monkeypatch):
    if csp.COMPILED:
        pytest.skip("a compiled constant cannot be replaced")
    monkeypatch.setattr("csp.propagators.scheduling.timetable.LONG_TRAIL", -1000)
    model = csp.Model()
    model.add(csp.cumulative([model.task(range(5), d) for d in (2, 2, 1)], [1, 1, 1], 1))
    assert model.count() == sum(
        len({x, x + 1, y, y + 1, z}) == 5 for x, y, z in itertools.product(range(5), repeat=3)
    )
