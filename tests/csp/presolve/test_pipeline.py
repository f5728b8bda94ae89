"""What presolve makes of models as users write them."""

import itertools

import pytest

import csp
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached
from csp.presolve import pipeline
from tests.support.inside import program_of
from tests.support.watching import Recorder


def presolved(model, *, lists=True):
    program = program_of(model, lists=lists)
    pipeline.presolve(program, Clock())
    return program


def kinds(model, **options):
    return sorted(type(item).__name__ for item in presolved(model, **options).items)


def test_affine_equalities_and_entailed_constraints_leave_nothing():
    model = csp.Model()
    x, y, z, fixed = model.vars(4, range(100))
    model.add(x == y, z == 3 * y + 1, fixed == 2, x + z + fixed <= 500)
    assert kinds(model) == []
    assert model.count() == 33


def test_what_is_written_twice_is_stated_once():
    model = csp.Model()
    x, y, z = model.vars(3, range(9))
    model.add(x * y + z <= 20, z + y * x <= 20, 2 * z + 2 * (x * y) <= 45)
    assert kinds(model) == ["Function", "Linear"]


def test_a_sum_that_is_a_clause_becomes_one():
    model = csp.Model()
    a, b, c = (model.bool_var() for _ in range(3))
    model.add(5 * a + 7 * b + 9 * c >= 4)
    assert kinds(model) == ["AnyOf"]


def test_a_least_distance_becomes_a_choice_between_two_orders():
    model = csp.Model()
    x, y = model.vars(2, range(9))
    model.add(abs(x - y) >= 3)
    assert kinds(model) == ["Linear", "Linear"]  # one Boolean switches between them
    assert model.count() == 42


@pytest.mark.parametrize(
    "link",
    [
        lambda x, bs: x == sum(value * b for value, b in enumerate(bs)),
        lambda x, bs: [csp.implies(b, x == value) for value, b in enumerate(bs)],
        lambda x, bs: [b == (x == value) for value, b in enumerate(bs)],
        lambda x, bs: [[x - v <= 9 * (1 - b), v - x <= 9 * (1 - b)] for v, b in enumerate(bs)],
    ],
    ids=["a weighted sum", "implications", "equivalences", "big M"],
)
def test_an_encoding_passes_a_hole_on_however_it_is_written(link):
    model = csp.Model()
    x, other, bs = model.var(range(5)), model.var([2, 4]), [model.bool_var() for _ in range(5)]
    model.add(sum(bs) == 1, link(x, bs), csp.all_different([x, other], strength="value"))
    hook = Recorder()
    brancher = csp.in_order([other, *bs[::-1]], value="max")
    assert model.count(brancher=brancher, hooks=[hook], presolve=True, learn=False) == 8
    assert hook.counts["fail"] == 0


def test_a_condition_that_is_only_wanted_true_is_half_reified():
    model = csp.Model()
    x, y = model.vars(2, range(9))
    model.add((x + 3 <= y) | (y + 2 <= x))
    items = presolved(model).items
    assert sum(item.condition is not None for item in items) == 2
    assert not any(item.is_reified for item in items)


def test_probing_finds_what_follows_either_way():
    model = csp.Model()
    b, x, y = model.bool_var(), model.var(range(9)), model.var(range(9))
    model.add(csp.implies(b, x >= y + 4), csp.implies(~b, x + y >= 11))
    assert presolved(model).variables[x.index].least() == 3


def test_a_dominated_variable_is_fixed_for_solve_alone():
    model = csp.Model()
    x, y, z = model.vars(3, range(9))
    model.add(x + y + z >= 5, x != y)
    model.maximize(z)
    assert presolved(model, lists=False).variables[z.index].is_fixed()
    assert not presolved(model).variables[z.index].is_fixed()


def test_hints_and_branchers_get_the_values_that_they_ask_for():
    model = csp.Model()
    x, y = model.vars(2, range(9))
    model.add(x + y <= 12)
    assert model.solve(brancher=csp.in_order([x, y], value="max")).solution.values == (8, 4)
    model.hint({x: 5})
    assert model.solve().solution[x] == 5


def test_hooks_see_the_rules_as_written_unless_presolve_is_asked_for():
    model = csp.Model()
    x, y, z = model.vars(3, range(4), "x")
    model.add(x == y, name="same")
    model.add(y < z, name="below")
    for presolve in (None, True):
        hook = Recorder()
        assert model.count(hooks=[hook], presolve=presolve) == 6
        assert {cause.parts[0].name for _, cause in hook.all("prune")} == {"same", "below"}
        before_any_choice = hook.log[1][0]
        assert before_any_choice == ("choose" if presolve else "prune")


@pytest.mark.parametrize("stop", [LimitReached, KeyboardInterrupt])
def test_presolve_looks_at_the_clock_all_along(stop):
    """Ctrl-C gets through at the same places."""
    model = csp.Model()
    xs = model.vars(1500, range(50))
    model.add((a < b) | (a + b == 9) for a, b in itertools.pairwise(xs))
    clock, looks = Clock(), itertools.count()

    def look():
        if next(looks) == 5:
            raise stop

    program, clock.on_check = program_of(model), look
    with pytest.raises(stop):
        pipeline.presolve(program, clock)


def test_presolve_must_be_a_switch():
    with pytest.raises(TypeError, match="presolve must be True, False or None"):
        csp.Model().solve(presolve="off")
