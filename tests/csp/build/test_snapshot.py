"""The answer depends on what a model says, not on its order, its size or who is watching."""

import copy
import functools
import math
import pickle
from types import SimpleNamespace

import pytest

import csp
from csp import study
from csp.engine.clock import Clock
from tests.support.models import listed, queens

WAYS = [{}, {"presolve": False}, {"hooks": [csp.Hooks()]}]
each_way = pytest.mark.parametrize("options", WAYS, ids=["default", "no presolve", "hooks"])


@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy])
def test_a_copy_is_a_model_of_its_own(twin_of):
    model = csp.Model()
    x = model.var(range(4))
    twin = twin_of(model)
    twin.add(x > 1)
    twin.prefer(x == 3)
    twin.hint({x: 2})
    twin.bool_var()
    assert (model.count(), twin.count()) == (4, 4)
    assert model.solve()[:3] == (csp.Status.SATISFIED, next(model.solutions()), None)


def test_arcs_are_not_taken_for_successors():
    b = csp.Model().bool_var()
    for arcs in ([(0, 1, b), (1, 0, b)], {(0, 1): b, (1, 0): b}):
        with pytest.raises(csp.ModelError, match=r"csp\.circuit\(after\)"):
            csp.circuit(arcs)


@each_way
def test_a_look_up_among_booleans_is_a_constraint(options):
    model = csp.Model()
    model.add(csp.element([model.bool_var() for _ in range(3)], model.var(range(3))))
    assert model.count(**options) == 12


def power(total, step):
    model = csp.Model()
    x, y = model.vars(2, range(100))
    model.add([x**y == total, x <= 5, y <= 5][::step])
    return model


@each_way
@pytest.mark.parametrize("step", [1, -1])
def test_bounds_count_in_any_order(step, options):
    assert listed(power(8, step), **options) == [(2, 3)]


@each_way
@pytest.mark.parametrize(
    "small",
    [
        lambda x, y: [(x == 2) | (x == 3), (y == 2) | (y == 3)],
        lambda x, y: csp.table([x, y], [(2, 2), (2, 3), (3, 2), (3, 3)]),
    ],
)
def test_bounds_that_take_some_finding_count_too(small, options):
    model = csp.Model()
    x, y = model.vars(2, range(100))
    model.add(x**y >= 8, small(x, y))
    assert listed(model, **options) == [(2, 3), (3, 2), (3, 3)]


@pytest.mark.parametrize("step", [1, -1])
def test_watching_and_explaining_see_those_bounds_too(step):
    assert [each.kind for each in study.record(power(8, step)).events].count("solution") == 1
    assert len(power(7, step).conflict()) >= 2


@each_way
def test_a_bounded_product_is_not_too_large(options):
    model = csp.Model()
    xs = model.vars(20, range(1, 11))
    model.add(math.prod(xs) <= 20, sum(xs) >= 30)
    values = model.solve(**options).solution.values
    assert math.prod(values) <= 20
    assert sum(values) >= 30


@each_way
def test_what_nothing_bounds_is_refused_in_the_users_terms(options):
    model = csp.Model()
    x, y = model.var(range(100), "x"), model.var(range(100), "y")
    model.add(x**y >= 8)
    with pytest.raises(csp.ModelError, match=r"x \*\* y can .* limited to 2\*\*60"):
        model.solve(**options)


@pytest.mark.parametrize("restarts", [None, 1])
def test_progress_changes_nothing(restarts):
    model, reports = queens(12)[0], []
    plain = model.solve(seed=1, restarts=restarts)
    shown = model.solve(seed=1, restarts=restarts, progress=lambda *each: reports.append(each))
    assert shown.solution == plain.solution
    assert shown.stats._replace(seconds=0) == plain.stats._replace(seconds=0)
    assert reports[-1][0] == reports[-1][1]


def test_workers_restart_as_asked():
    model = csp.Model()
    model.add(csp.all_different(model.vars(7, range(6)), strength="value"))
    assert model.solve(workers=2, restarts=False).stats.restarts == 0
    assert model.solve(workers=2, restarts=1).stats.restarts > 0


def test_an_undefined_objective_is_part_of_the_conflict():
    model = csp.Model()
    x, y = model.var(range(5), "x"), model.var(range(5), "y")
    model.add(x >= 1)
    model.add(y == 0, name="none")
    model.minimize(x // y)
    assert model.solve().status is csp.Status.UNSATISFIABLE
    assert [rule.name for rule in model.conflict()] == ["none", "the objective must be defined"]


@each_way
def test_a_cycle_fails_at_once(options):
    model = csp.Model()
    x, y = model.vars(2, range(10**9 + 1))
    model.add(x < y, y < x)
    result = model.solve(**options)
    assert (result.status, result.stats.choices) == (csp.Status.UNSATISFIABLE, 0)
    assert result.stats.propagations < 10_000


def test_aliases_that_differ_fail_at_once():
    model = csp.Model()
    x, y = model.vars(2, range(10**6 + 1))
    model.add(x == y, x != y)
    result = model.solve()
    assert (result.status, result.stats.choices) == (csp.Status.UNSATISFIABLE, 0)


@pytest.mark.parametrize("step", [1, -1])
def test_a_chain_takes_linear_work(step):
    model = csp.Model()
    xs = model.vars(1000, range(3000))[::step]
    model.add(csp.increasing(xs, strict=True))
    result = model.solve()
    assert result.solution[xs] == sorted(set(result.solution[xs]))
    assert result.stats.propagations < 20 * len(xs)


def test_a_deep_expression_reaches_the_workers():
    model = csp.Model()
    xs = model.vars(200, range(2))
    model.add(functools.reduce(csp.maximum, xs) == 1, sum(xs) <= 1)
    assert pickle.loads(pickle.dumps(model)).count() == 200
    assert model.count(workers=2, brancher=csp.in_order(functools.reduce(csp.minimum, xs))) == 200


def test_building_a_table_looks_at_the_clock(monkeypatch):
    def looks(rows):
        model, seen = csp.Model(), []
        model.add(csp.table(model.vars(2, range(200)), (divmod(k, 200) for k in range(rows))))
        monkeypatch.setattr(Clock, "check", lambda clock: seen.append(clock))
        assert model.count(over=[]) == 1
        return len(seen)

    assert looks(20_000) >= looks(200) + 20


@each_way
def test_a_projection_may_rest_on_a_rule_for_being_defined(options):
    model = csp.Model()
    x, y = model.var(range(4)), model.var(range(-1, 4))
    model.add(y >= 1)
    assert model.count(over=[x // y], **options) == 4


HUGE = {
    "a sum far from zero": lambda x, y, ops: abs(10**13 * (x + 10**6) + y) >= 0,
    "a remainder": lambda x, y, ops: (2**58 * (x + 100) + 1) % 10 == 9,
    "a remainder at a round bound": lambda x, y, ops: 2**60 * (x + 2) % 7 == 3,
    "an entry": lambda x, y, ops: ops.element([5, 2**60 * (x + 1000), 7], y) != 7,
    "a negative entry": lambda x, y, ops: ops.element([-(2**60) * (x + 9), 5, 7], y) != 7,
    "a maximum": lambda x, y, ops: ops.maximum([2**58 * x, y]) >= 2,
    "a maximum far from zero": lambda x, y, ops: ops.maximum([2**60 * (x + 9), y]) % 3 == 1,
}
PLAIN = SimpleNamespace(element=list.__getitem__, maximum=max)


@each_way
@pytest.mark.parametrize("name", HUGE)
def test_values_past_the_limit_are_right_or_refused(name, options):
    model, rule = csp.Model(), HUGE[name]
    expected = [(x, y) for x in range(1, 4) for y in range(3) if rule(x, y, PLAIN)]
    assert expected
    try:
        model.add(rule(model.var(range(1, 4)), model.var(range(3)), csp))
        outcome = listed(model, **options)
    except csp.ModelError as error:
        outcome = "refused" if "2**6" in str(error) else error
    assert outcome in ([expected] if name == "a maximum" else [expected, "refused"])
