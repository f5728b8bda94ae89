"""However a search is cut into units, it finds each solution once, and the same optimum."""

import itertools
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp.parallel import driver
from csp.solve import units
from csp.solve.workers import enumerating
from problems import nqueens
from tests.support.effort import EFFORT
from tests.support.models import pigeons, queens

BRANCHERS = {
    "default": lambda xs: None,
    "binary": csp.in_order,
    "n-way": lambda xs: csp.smallest_domain(xs[::-1], value="each"),
    "random": lambda xs: csp.random_order([xs[0] + xs[1], *xs], value="split"),
}
triples = st.tuples(*[st.integers(0, 4)] * 3)


@settings(max_examples=60 * EFFORT)
@given(
    st.lists(st.tuples(triples, st.integers(0, 3)), max_size=7),
    st.sampled_from(list(BRANCHERS)),
    st.sampled_from([0, 1, 8]),
    st.lists(st.integers(0, 4), max_size=3),
)
def test_pausing_at_every_step_changes_no_answer(rules, brancher, split_off, shown):
    def allowed(a, b, c, k):
        return (a + 2 * b + c + k) % 4 > 1

    model = csp.Model()
    xs = model.vars(5, range(3))
    model.add(allowed(*(xs[i] for i in scope), k) for scope, k in rules)
    model.maximize(xs[0] * xs[1] - 3 * xs[2] + xs[3] - xs[4])
    expected = [
        values
        for values in itertools.product(range(3), repeat=5)
        if all(allowed(*(values[i] for i in scope), k) for scope, k in rules)
    ]
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as executor:
        patch.setattr(driver, "TASK_SECONDS", 1e-9)
        patch.setattr(driver, "HUNGRY_SECONDS", 1e-9)
        patch.setattr(units, "SPLIT_OFF", split_off)
        options = {"executor": executor, "brancher": BRANCHERS[brancher](xs)}
        assert sorted(each.values for each in model.solutions(**options)) == expected
        over = [xs[i] for i in shown]
        projections = sorted({tuple(values[i] for i in shown) for values in expected})
        assert sorted(tuple(s[over]) for s in model.solutions(over=over, **options)) == projections
        assert model.count(over=over, **options) == len(projections)
        result = model.solve(**options)
    best = max((a * b - 3 * c + d - e for a, b, c, d, e in expected), default=None)
    status = csp.Status.OPTIMAL if expected else csp.Status.UNSATISFIABLE
    assert (result.status, result.objective) == (status, best)


def test_processes_count_list_and_solve_in_the_users_values():
    model = csp.Model()
    colors = model.vars(6, ["red", "green", "blue"])
    model.add(csp.predicate(lambda a, b: a != b, pair) for pair in itertools.pairwise(colors))
    assert model.count(workers=2) == 3 * 2**5
    assert set(model.solutions(workers=2)) == set(model.solutions())
    model.maximize(csp.count(colors, "blue"))
    seen = []
    result = model.solve(workers=2, on_solution=lambda solution: seen.append(solution.objective))
    assert (result.status, result.solution[colors].count("blue")) == (csp.Status.OPTIMAL, 3)
    assert seen == sorted(set(seen))
    assert result.stats.choices > 0


def test_a_harder_optimum_is_proved_by_units_and_rounds_together():
    model = csp.Model()
    marks = model.vars(7, range(40))
    model.add(marks[0] == 0, csp.increasing(marks, strict=True))
    model.add(csp.all_different(b - a for a, b in itertools.combinations(marks, 2)))
    model.minimize(marks[-1])
    with ThreadPoolExecutor(3) as executor:
        result = model.solve(executor=executor)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 25)


def test_the_standard_process_pool_serves_too():
    with ProcessPoolExecutor(2) as executor:
        assert queens(8)[0].count(executor=executor) == 92
        assert nqueens.count(10, executor=executor, unique=True) == 92
        assert nqueens.count(7, executor=executor, toroidal=True) == 28


def test_the_one_large_branch_of_a_lopsided_tree_is_split_again(monkeypatch):
    monkeypatch.setattr(driver, "HUNGRY_SECONDS", 1e-9)
    model, q = queens(7)
    gate, sent = model.var(range(3)), []
    model.add(csp.implies(gate > 0, q[0] == q[1]))

    class Recording(ThreadPoolExecutor):
        def submit(self, task, token, job, batch, *rest):
            sent.extend(batch)
            return super().submit(task, token, job, batch, *rest)

    with Recording(3) as executor:
        assert model.count(executor=executor, brancher=csp.in_order([gate, *q])) == 40
    assert sum(len(unit) > 1 for unit in sent) >= 3


def test_endless_solutions_stream_in_bounded_batches(monkeypatch):
    monkeypatch.setattr(enumerating, "MOST_VALUES", 400)
    model, calls = csp.Model(), itertools.count()
    bits = model.vars(40, range(2))
    model.add(csp.predicate(lambda *_: next(calls) >= 0, bits))
    with ThreadPoolExecutor(2) as executor:
        assert len(set(model.solutions(executor=executor, limit=500))) == 500
    assert next(calls) < 1000


def test_progress_rises_to_the_whole():
    reports = []
    assert queens(8)[0].count(progress=lambda done, total: reports.append(done / total)) == 92
    assert (reports[0], reports[-1]) == (0, 1)
    assert reports == sorted(reports)


def test_the_progress_of_solve_is_whole_only_with_an_answer():
    def is_whole(model, **options):
        reports = []
        model.solve(progress=lambda done, total: reports.append(done == total), **options)
        return any(reports)

    model, q = queens(6)
    assert is_whole(model)
    assert is_whole(queens(3)[0])
    model.maximize(q[0])
    assert is_whole(model)
    assert not is_whole(model, time_limit=0)


def test_time_limits_are_not_answers():
    with ThreadPoolExecutor(2) as executor:
        assert pigeons(20).solve(executor=executor, time_limit=0.1).status is csp.Status.UNKNOWN
        with pytest.raises(csp.LimitReached):
            pigeons(20).count(executor=executor, time_limit=0.1)


@pytest.mark.parametrize("call", ["solve", "solutions", "count"])
def test_bad_options_are_refused_with_the_reason(call):
    search = getattr(queens(4)[0], call)
    with pytest.raises(ValueError, match="hooks cannot go with several workers"):
        search(workers=2, hooks=[csp.Hooks()])
    with pytest.raises(ValueError, match="workers must be at least 1"):
        search(workers=0)


def test_a_model_that_cannot_travel_says_so():
    model, lock = csp.Model(), threading.Lock()
    model.add(csp.predicate(lambda _: lock is not None, [model.var(range(3))]))
    with pytest.raises(csp.ModelError, match="cannot be sent"):
        model.count(workers=2)
