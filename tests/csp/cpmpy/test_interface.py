"""The solver object, as CPMpy's users and tools drive it."""

import itertools
import pickle
import random
import threading

import cpmpy as cp
import pytest
from cpmpy.exceptions import NotSupportedError
from cpmpy.solvers.solver_interface import ExitStatus
from cpmpy.tools import explain

import csp
import csp.cpmpy


def solver_of(*constraints, **objective):
    return cp.SolverLookup.get("unchoose", cp.Model(list(constraints), **objective))


def test_registering_twice_lists_it_once_and_keeps_the_default():
    csp.cpmpy.register()
    assert cp.SolverLookup.supported(subsolvers=False).count("unchoose") == 1
    assert cp.SolverLookup.base_solvers()[0][0] == "ortools"


def test_without_cpmpy_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(csp.cpmpy, "find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=r"unchoose\[cpmpy\]"):
        csp.cpmpy.register()


def test_statuses_and_values_through_incremental_use():
    x, b = cp.intvar(0, 9), cp.boolvar()
    solver = solver_of(x > 2, b)
    assert solver.status().exitstatus is ExitStatus.NOT_RUN
    assert solver.solve() is True
    assert (solver.status().exitstatus, b.value()) == (ExitStatus.FEASIBLE, True)
    assert b.value() is True
    solver.maximize(x)
    assert solver.solve()
    assert (solver.status().exitstatus, solver.objective_value()) == (ExitStatus.OPTIMAL, 9)
    y = cp.intvar(4, 5)
    solver += x < y
    assert solver.solve()
    assert (x.value(), y.value()) == (4, 5)
    solver.native_model.add(solver.solver_var(x) != 4)
    assert solver.solve(seed=1)
    assert solver.objective_value() == 3
    solver += x != 3
    assert solver.solve() is False
    assert solver.status().exitstatus is ExitStatus.UNSATISFIABLE
    assert (x.value(), solver.objective_value(), solver.get_core()) == (None, None, [])


def test_globals_are_handed_over_whole_even_beside_one_that_is_decomposed():
    xs = cp.intvar(0, 3, shape=4)
    solver = solver_of(cp.Circuit(xs) | cp.AllEqualExceptN(xs, 0))
    assert "circuit(" in str(solver.native_model)
    assert len(solver.native_model.variables) == 4


def test_a_direct_constraint_calls_a_function_of_ours():
    xs = cp.intvar(0, 2, shape=2)
    assert solver_of(cp.DirectConstraint("predicate", (lambda a, b: a > b, xs))).solveAll() == 3
    with pytest.raises(NotSupportedError, match="AddAutomaton"):
        solver_of(cp.DirectConstraint("AddAutomaton", xs))


def test_limits():
    xs = cp.intvar(0, 30, shape=30)
    solver, stop = solver_of(cp.AllDifferent(xs)), threading.Event()
    assert solver.solveAll(solution_limit=5) == 5
    assert solver.status().exitstatus is ExitStatus.FEASIBLE
    found = solver.solveAll(time_limit=0.02)
    assert solver.status().exitstatus is (ExitStatus.FEASIBLE if found else ExitStatus.UNKNOWN)
    stop.set()
    for limit in ({"stop": stop}, {"time_limit": 1e-9}):
        assert solver.solve(**limit) is False
        assert (solver.status().exitstatus, xs[0].value()) == (ExitStatus.UNKNOWN, None)
    assert solver.solve()


def test_solve_all_leaves_the_solver_as_it_was():
    xs, b = cp.intvar(0, 2, shape=2), cp.boolvar()
    solver = solver_of(b == (xs[0] < xs[1]))
    solver.solution_hint([cp.intvar(0, 5)], [1])  # a stranger multiplies nothing
    assert [solver.solveAll(), solver.solveAll(assumptions=[b]), solver.solveAll()] == [9, 3, 9]
    assert solver.status().exitstatus is ExitStatus.OPTIMAL
    solver.maximize(cp.max(xs))
    assert (solver.solveAll(), solver.objective_value()) == (5, 2)
    solver += xs[0] > 2
    assert (solver.solveAll(), solver.status().exitstatus) == (0, ExitStatus.UNSATISFIABLE)


def test_hints_replace_earlier_ones():
    xs, b = cp.intvar(0, 9, shape=(2, 2)), cp.boolvar()
    solver = solver_of(cp.AllDifferent(xs), b | (xs[0, 0] > 0))
    for hint, negated in (([[7, 3], [9, 1]], False), ([[2, 8], [4, 6]], True)):
        solver.solution_hint([xs, ~b], [hint, negated])
        assert solver.solve()
        assert (xs.value().tolist(), b.value()) == (hint, not negated)


def test_display_sees_each_better_solution(capsys):
    xs, seen, native = cp.intvar(0, 9, shape=3), [], []
    model = cp.Model(cp.AllDifferent(xs), maximize=cp.sum(xs))
    model.solve(
        "unchoose", display=lambda: seen.append(xs.value().sum()), on_solution=native.append
    )
    assert seen == sorted(set(seen)) == [solution.objective for solution in native]
    assert seen[-1] == model.objective_value() == 24
    cp.Model(xs == [1, 2, 3]).solveAll("unchoose", display=xs)
    assert capsys.readouterr().out == "[1, 2, 3]\n"


def test_float_weights_of_any_length():
    bs, weights = cp.boolvar(shape=3), [1 / 3, 1 / 3 + 1e-9, 2**0.5]
    solver = solver_of(cp.sum(bs) == 1)
    total = cp.FloatSum(weights, [bs[0], bs[1], ~bs[2]], const=0.1)
    solver.maximize(total)
    assert solver.solve()
    assert bs.value().tolist() == [False, True, False]
    assert total.value() == pytest.approx(weights[1] + weights[2] + 0.1)
    assert solver.objective_value() is None


def test_truncation_survives_pickling():
    x = cp.intvar(-5, 5)
    assert pickle.loads(pickle.dumps(solver_of(x // 3 == 0).native_model)).count() == 5


@pytest.mark.parametrize("seed", range(3))
def test_cores_are_minimal(seed):
    rng, bs = random.Random(seed), cp.boolvar(shape=5)
    solver, left = solver_of(), list(itertools.product([False, True], repeat=5))

    def is_possible(picks):
        return any(all(values[k] == sign for k, sign in picks) for values in left)

    for _ in range(14):
        clause, picks = (
            [(k, rng.random() < 0.5) for k in rng.sample(range(5), size)] for size in (2, 4)
        )
        solver += cp.any([bs[k] if sign else ~bs[k] for k, sign in clause])
        left = [values for values in left if any(values[k] == sign for k, sign in clause)]
        literals = {bs[k] if sign else ~bs[k]: (k, sign) for k, sign in picks}
        assert solver.solve(assumptions=iter(literals)) is is_possible(picks)
        if is_possible(picks):
            assert all(literal.value() for literal in literals)
        else:
            core = {literals[literal] for literal in solver.get_core()}
            assert not is_possible(core)
            assert all(is_possible(core - {pick}) for pick in core)


def test_a_core_after_a_search_of_its_own():
    a, b = cp.boolvar(shape=2)
    solver = solver_of(a | b)
    assert solver.solve(assumptions=[a, b])
    solver += ~a
    assert not solver.solve(assumptions=[a, b], seed=1)
    assert solver.get_core() == [a]


def test_the_explanation_tools():
    x, y = cp.intvar(0, 5, shape=2)
    soft = [x < y, y < x, cp.AllEqual(x, y), x >= 0]
    pairs = {frozenset(map(str, pair)) for pair in itertools.combinations(soft[:3], 2)}
    for tool in (explain.mus, explain.mus_native, explain.quickxplain, explain.mcs):
        assert frozenset(map(str, tool(soft, solver="unchoose"))) in pairs
    assert frozenset(map(str, explain.smus(soft, solver="unchoose", hs_solver="unchoose"))) in pairs
    found = explain.marco(soft, solver="unchoose", map_solver="unchoose")
    expected = set(itertools.product(["MUS", "MCS"], pairs))
    assert {(kind, frozenset(map(str, subset))) for kind, subset in found} == expected


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda s, x: s.get_core(), ValueError, "UNSATISFIABLE"),
        (lambda s, x: s.solve(time_limit=0), ValueError, "positive"),
        (lambda s, x: s.solve(num_workers=2), TypeError, "num_workers"),
        (lambda s, x: s.solve(assumptions=[x > 1]), TypeError, "Boolean variable"),
        (lambda s, x: s.solution_hint([x], [1, 2]), ValueError, "1 variables but 2"),
        (lambda s, x: s.minimize(cp.FloatSum([float("inf")], [x])), ValueError, "finite"),
        (lambda s, x: s.mus_native([x > 1]), ValueError, "have a solution"),
        (lambda s, x: cp.SolverLookup.get("unchoose:lns"), ValueError, "subsolvers"),
    ],
)
def test_bad_input_is_named(call, error, words):
    x = cp.intvar(0, 3)
    with pytest.raises(error, match=words):
        call(solver_of(x > 0), x)


def test_a_decomposed_objective_leaves_nothing_behind():
    x, y, z = cp.intvar(0, 3, shape=3)
    solver = cp.SolverLookup.get("unchoose", cp.Model(x > 0))
    solver.minimize(x // y + 5 * y + cp.AllEqualExceptN([x, z], 0))
    assert solver.solve()
    assert (solver.objective_value(), y.value()) == (6, 1)
    solver.minimize(y)
    assert solver.solve()
    assert solver.objective_value() == 0


def test_solve_all_gives_a_core_and_keeps_to_over():
    a, b, c = cp.boolvar(shape=3)
    solver = cp.SolverLookup.get("unchoose", cp.Model(~a | ~b))
    assert solver.solveAll(assumptions=[a, b, c]) == 0
    assert set(solver.get_core()) == {a, b}
    assert solver.solveAll(over=[solver.solver_var(a)]) == 2


def test_options_at_their_defaults_still_use_what_was_learned():
    xs = cp.intvar(0, 5, shape=7)
    pigeons = cp.Model([a != b for place, a in enumerate(xs) for b in xs[:place]])
    solver, failures = cp.SolverLookup.get("unchoose", pigeons), []
    solve = csp.Solver.solve

    def noted(self, **options):
        result = solve(self, **options)
        failures.append(result.stats.failures)
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csp.Solver, "solve", noted)
        for _ in range(3):
            assert not solver.solve(**solver.default_params())
    assert failures[0] > 20
    assert failures[1] == 0
