"""`model.solver()` against brute force."""

import itertools
import operator
import pickle
import random
import threading

import pytest

import csp
from csp.solve.assumptions import incremental_store, query
from tests.support.effort import EFFORT
from tests.support.hard_models import FAMILIES, UNITS, HardModel
from tests.support.models import queens
from tests.support.random_models import COMPARISONS, RandomModel
from tests.support.terms import NoValue, condition, constant
from tests.support.watching import Recorder

BATCHES = range(EFFORT)


@pytest.fixture(params=["usual", "impatient"])
def pace(request, monkeypatch):
    """Small models would otherwise never pause, get a second search, or be built anew."""
    if request.param == "impatient":
        starts = itertools.cycle([0, 0, 30, 300, 10**6])
        monkeypatch.setattr(query.Query, "head_start", lambda self: next(starts))
        monkeypatch.setattr(query, "SLICE", 20)
        monkeypatch.setattr(incremental_store, "SMALL", 0)
    return request.param


def holding(rows, terms):
    return [row for row in rows if all(term.value(row) for term in terms)]


def values_of(term, rows):
    values = set()
    for row in rows:
        try:
            values.add(term.value(row))
        except NoValue:
            continue
    return values


def check_conflict(solver, rows, picks):
    expressions = [pick.expression for pick in picks]
    if not rows:
        with pytest.raises(csp.ModelError, match="even without the assumptions"):
            solver.conflict(assume=expressions)
        return
    by_identity = {id(pick.expression): pick for pick in picks}
    blamed = [by_identity[id(item.constraint)] for item in solver.conflict(assume=expressions)]
    assert bool(blamed) != bool(holding(rows, picks))
    assert not blamed or not holding(rows, blamed)
    assert all(holding(rows, blamed[:k] + blamed[k + 1 :]) for k in range(len(blamed)))


def check_possible(solver, rows, picks, terms):
    found = solver.possible([t.expression for t in terms], assume=[p.expression for p in picks])
    left = holding(rows, picks)
    for term, values in zip(terms, found, strict=True):
        assert set(values) == values_of(term, left)
        assert len(set(values)) == len(values)


def check_solve(solver, rows, picks, value=None, best=None):
    result = solver.solve(assume=[pick.expression for pick in picks])
    left = holding(rows, picks)
    if not left:
        assert result.status is csp.Status.UNSATISFIABLE
        return
    assert result.solution.values in left
    assert result.status is (csp.Status.OPTIMAL if value else csp.Status.SATISFIED)
    if value:
        assert result.objective == result.bound == best(map(value, left))
        assert result.objective == value(result.solution.values)


def random_pick(case):
    if case.labelled and not case.between(0, 3):
        compare = case.pick(COMPARISONS[:2])
        return condition(compare, compare, case.pick(case.labelled), constant("red"))
    compare = case.pick(COMPARISONS)
    subject = case.pick([*case.integers * 3, *case.flags, *case.made[-3:]])
    pick = condition(compare, compare, subject, constant(case.between(-1, 2)))
    return case.pick([pick, condition(operator.invert, operator.not_, pick)])


@pytest.mark.parametrize("batch", BATCHES)
def test_any_sequence_of_questions(batch, pace):
    first = 1000 * batch + 500 * (pace == "usual")
    for seed in range(first, first + 16):
        case = RandomModel(seed, rules=(0, 2))
        value, best = case.add_objective() if seed % 3 == 0 else (None, None)
        print(f"\nseed {seed}\n{case.model}")  # shown on failure
        solver, picks = case.model.solver(), []
        rows = [row for row in case.solutions() if not value or value(row) is not None]
        for _ in range(10):
            picks = picks[: case.between(0, 4)] + [
                random_pick(case) if case.between(0, 2) else case.loose_constraint()
                for _ in range(case.between(0, 3))
            ]
            picks += picks[: case.between(0, 5) == 0]  # one may be given twice
            print("assume", [pick.expression for pick in picks])
            match case.between(0, 7):
                case 0:
                    rule = case.loose_constraint()
                    print("add", rule.expression)
                    solver.add(rule.expression)
                    rows = holding(rows, [rule])
                case 1 if len(rows) < 200:
                    case.integers.append(case.var(domain := case.domain()))
                    rows = [(*row, each) for row in rows for each in domain]
                case 2 | 3:
                    check_conflict(solver, rows, picks)
                case 4 | 5:
                    terms = [*case.integers, *case.labelled, *case.sets, case.anything(2)]
                    check_possible(solver, rows, picks, [*terms, *case.tasks[:1]])
                case _:
                    solver.hint({case.variables[0]: case.between(-1, 2)})
                    check_solve(solver, rows, picks, value, best)


@pytest.mark.parametrize("batch", BATCHES)
def test_questions_that_take_search(batch, pace):
    """Propagation settles most small models, so these are the ones whose cores rest on nogoods."""
    draw = random.Random(batch)
    model, q = queens(8)
    scale = draw.choice([1, 100, 10**6])  # so that each kind of domain has its turn
    far = model.vars(8, range(8 * scale))
    model.add(y == scale * x for x, y in zip(q, far, strict=True))
    rows = [
        (*row, *(scale * column for column in row))
        for row in itertools.permutations(range(8))
        if all(len({c + slope * r for r, c in enumerate(row)}) == 8 for slope in (1, -1))
    ]
    terms = [constant(x)._replace(value=operator.itemgetter(x.index)) for x in q + far]
    solver = model.solver()
    for _ in range(12):
        picks = []
        for place in draw.choices(range(16), k=draw.randint(2, 12)):
            compare = draw.choice([operator.ne, *COMPARISONS])
            bound = constant(draw.randint(1, 6) * (scale if place >= 8 else 1))
            other = draw.choice([bound] * 4 + [terms[place ^ 1]])
            picks.append(condition(compare, compare, terms[place], other))
        check_conflict(solver, rows, picks)
        check_possible(solver, rows, picks[:3], terms[:3] + terms[-2:])


@pytest.mark.parametrize("batch", BATCHES)
def test_a_models_conflict_whoever_settles_the_probes(batch, pace, monkeypatch):
    # Rebuilding could hide an error.
    monkeypatch.delattr("csp.solve.assumptions.conflicts.Selectors.rebuilding")
    for seed in range(1000 * batch + 100, 1000 * batch + 106):
        case = RandomModel(seed, integers=2, rules=(5, 8))
        clash = [case.rules[int(item.name)] for item in case.model.conflict()]
        assert bool(clash) != bool(case.solutions())
        assert not clash or not case.solutions(clash)
        assert all(case.solutions(clash[:k] + clash[k + 1 :]) for k in range(len(clash)))


@pytest.mark.parametrize("batch", BATCHES)
def test_rules_that_come_late_to_a_store_that_has_learned(batch, pace):
    """Each family of propagators is posted among nogoods, and under a selector."""
    draw = random.Random(f"{batch} {pace}")
    case = HardModel(draw.choice(list(FAMILIES)), draw.choice(list(UNITS)), batch)
    xs, rules, rows = case.model.variables, [each for _, each in case.model.rules], case.solutions
    case.model._rules = case.model._rules[: len(rules) // 3]
    solver, later = case.model.solver(), rules[len(rules) // 3 :]
    solver._store.searcher.search.nogoods.limit = 20
    terms = [constant(x)._replace(value=operator.itemgetter(x.index)) for x in xs]
    for _ in range(3):
        picks = [
            condition(compare, compare, term, constant(term.value(draw.choice(rows))))
            for term in draw.sample(terms, 3)
            for compare in draw.sample([operator.ne, operator.le, operator.ge], 1)
        ]
        found = solver.possible(xs, assume=[*later, *(pick.expression for pick in picks)])
        assert found == [sorted(values_of(term, holding(rows, picks))) for term in terms]
        solver.add(later[::2])
        later = later[1::2]
    solver.add(later)
    check_conflict(solver, rows, [*picks, condition(operator.lt, operator.lt, *terms[-2:])])


def test_a_predicate_that_another_rule_protects_stays_out_of_the_conflict():
    model = csp.Model()
    y = model.var(range(3))
    model.add(y == 0, name="zero")
    model.add(y != 0, name="guard")
    model.add(csp.predicate(lambda v: 6 // v > 1, [y]), y < 2)
    assert [item.name for item in model.conflict()] == ["zero", "guard"]


def test_blocking_clauses_list_every_solution():
    model, q = queens(7)
    solver, found = model.solver(), []
    while solution := solver.solve().solution:
        found.append(solution.values)
        solver.add(csp.any_of(x != solution[x] for x in q))
    assert len(found) == len(set(found)) == 40
    assert model.count() == 40


def test_several_objectives_and_fractions(pace):
    model = csp.Model()
    x, y, z = xs = model.vars(3, range(5))
    model.add(x + y + z == 6)
    model.minimize(0.5 * x - y, z * x - z)
    model.prefer(y != 4, priority=1, name="few")
    solver = model.solver()
    for low in (2, 0, 4, 1):
        rows = [r for r in itertools.product(range(5), repeat=3) if sum(r) == 6 and r[0] >= low]
        result = solver.solve(assume=x >= low)
        assert result.status is csp.Status.OPTIMAL
        assert result.objective == min((b == 4, 0.5 * a - b, c * a - c) for a, b, c in rows)
    assert [rule.name for rule in solver.solve(assume={y: 4}).solution.broken] == ["few"]
    assert solver.possible(xs) == [[0, 1, 2, 3, 4]] * 3
    assert solver.possible(1 - 0.1 * x, assume=x < 3) == [0.8, 0.9, 1.0]
    solver.maximize(6 // x)
    assert solver.solve().objective == (0, 6)
    assert solver.possible(x) == [1, 2, 3, 4]
    solver.maximize(-x)
    assert solver.solve().objective == (0, 0)


def test_possible_keeps_the_shape_and_the_order_of_labels():
    pd = pytest.importorskip("pandas")
    model = csp.Model()
    model.var(["a", "b", "c"])
    x, b = model.var(["c", "b", "a"]), model.bool_var()
    model.add(csp.implies(b, x != "b"))
    solver = model.solver()
    assert solver.possible({"k": [x, (b, x)]}, assume=b) == {
        "k": [["c", "a"], ([True], ["c", "a"])]
    }
    assert solver.possible(each for each in [x]) == [["c", "b", "a"]]
    assert solver.possible(x, assume=[b, ~b]) == []
    grid = model.array((2, 3), range(3))
    left = solver.possible(grid, assume=[grid[0] < grid[1], grid[:, 2] > 0])
    assert (left.shape, left[0, 0], left[1, 2]) == ((2, 3), [0, 1], [2])
    assert solver.possible(pd.Series({"k": x}), assume=b)["k"] == ["c", "a"]
    with pytest.raises(TypeError, match="not names"):
        solver.possible(["x"])


def test_possible_does_not_try_each_value_of_a_huge_domain():
    model = csp.Model()
    x, y = model.var(range(10**12)), model.var(range(1, 4))
    model.add(x == 10**11 * y)
    assert model.solver().possible(x, assume=y != 2) == [10**11, 3 * 10**11]


def test_what_only_an_assumption_or_presolve_bounds():
    model = csp.Model()
    x, y = model.vars(2, range(100))
    solver = model.solver()
    picks = [x <= 3, y <= 3, x**y == 8]
    assert solver.solve(assume=picks).solution[x, y] == (2, 3)
    assert solver.possible([x, y], assume=picks) == [[2], [3]]
    assert solver.conflict(assume=picks) == []
    assert len(solver.conflict(assume=[*picks, x != 2])) >= 2
    with pytest.raises(csp.ModelError):
        solver.add(x >= 50, x**y >= 8)
    assert solver.possible(x) == list(range(100))
    solver.add(picks[::-1])
    assert solver.possible([x, y]) == [[2], [3]]


def test_the_store_does_not_grow_without_end():
    model, q = queens(6)
    flag = model.bool_var()
    solver = model.solver()
    kept, size = solver._store, solver._store.size()
    for column in range(6):
        solver.solve(assume=[q[0] == column, q[1] > 1, ~(q[2] == 3), flag])
    assert (solver._store, kept.size()) == (kept, size)
    for total in range(300):
        found = solver.solve(assume=[q[0] * q[1] + abs(q[2] - q[3]) == total % 20])
        assert bool(found) == (total % 20 in (8, 13, 3))  # in the four solutions
        assert solver._store.size() < 3 * size + incremental_store.SMALL


def test_what_it_has_learned_answers_the_next_time():
    model = csp.Model()
    xs = model.vars(6, range(6))
    model.add(a != b for a, b in itertools.combinations(xs, 2))
    solver, picks = model.solver(), [x != 2 for x in xs]
    assert solver.solve(assume=picks).stats.failures > 20
    assert solver.solve()
    assert solver.solve(assume=picks).stats.failures == 0
    defaults = {"seed": None, "brancher": None, "hooks": [], "workers": 1, "learn": True}
    assert solver.solve(assume=picks, **defaults).stats.failures == 0
    assert solver.solve(assume=picks, seed=1).stats.failures > 20  # a new search
    assert solver.solve(assume=picks).stats.failures == 0


@pytest.mark.parametrize("grace", [0.05, -1])
def test_a_limit_leaves_it_usable(grace, monkeypatch):
    monkeypatch.setattr(incremental_store, "GRACE", grace)
    model = csp.Model()
    xs = model.vars(21, range(21))
    model.add(csp.all_different(xs, strength="value"))
    solver, picks = model.solver(), [x < 20 for x in xs]
    assert solver.solve(assume=picks, time_limit=0.01).status is csp.Status.UNKNOWN
    with pytest.raises(csp.LimitReached):
        solver.conflict(assume=picks, time_limit=0.01)
    with pytest.raises(csp.LimitReached):
        solver.possible(xs, assume=picks, time_limit=0.01)
    (stop := threading.Event()).set()
    assert solver.solve(stop=stop).status is csp.Status.UNKNOWN
    assert sorted(solver.solve().solution.values) == list(range(21))


@pytest.mark.parametrize("error", [KeyboardInterrupt, KeyError, csp.LimitReached])
def test_an_exception_at_any_point_leaves_it_usable(error):
    model, q = queens(6)
    fuse = [0]

    def burning(a, b):
        fuse[0] -= 1
        if fuse[0] == 0:
            raise error
        return a < b

    model.add(csp.predicate(burning, q[:2]))
    for calls in range(1, 8):
        fuse[0], solver = calls, model.solver()
        with pytest.raises(error):
            solver.possible(q)
        assert solver.possible(q[:2]) == [[1, 2], [3, 5]]


def test_a_limit_covers_building_anew():
    model, _ = queens(6)
    solver = pickle.loads(pickle.dumps(model.solver()))
    assert solver.solve(time_limit=0).status is csp.Status.UNKNOWN
    with pytest.raises(csp.LimitReached):
        solver.conflict(assume=[], time_limit=0)
    assert solver._store is None
    assert solver.solve().status is csp.Status.SATISFIED


def test_a_rebuild_that_can_wait_does(monkeypatch):
    model, _ = queens(6)
    solver = model.solver()
    kept = solver._store
    kept.seconds_per_size = 1000
    monkeypatch.setattr(kept, "size", lambda: 10**6)
    assert solver.solve(time_limit=100).solution
    assert solver._store is kept
    assert solver.solve().solution
    assert solver._store is not kept


def test_possible_refuses_a_set():
    model, q = queens(4)
    with pytest.raises(TypeError, match="order"):
        model.solver().possible(set(q))


def test_bad_input_changes_nothing():
    model, q = queens(6)
    solver, stranger = model.solver(), csp.Model().var(range(3), "stranger")
    for slip, error in [(stranger == 1, csp.ModelError), (q[0] + 1, TypeError)]:
        with pytest.raises(error):
            solver.add(q[0] == 1, slip)
        with pytest.raises(error):
            solver.solve(assume=[q[0] == 1, slip])
    with pytest.raises(TypeError, match="colour"):
        solver.solve(colour=1)
    assert solver.possible(q[0]) == [1, 2, 3, 4]


def test_it_has_its_own_rules_and_old_solutions_stay_readable():
    model = csp.Model()
    x = model.var(range(5), "x")
    solver = model.solver()
    model.add(x == 9)
    before = solver.solve().solution
    y = model.var(["on", "off"], "y")
    solver.add((y == "off") & (x >= 3), name="high")
    assert (before.values, solver.solve(assume=x != 3).solution.values) == ((0,), (4, "off"))
    assert solver.conflict() == []
    solver.add(x <= 1, name="low")
    assert [item.name for item in solver.conflict()] == ["high", "low"]


def test_a_callback_may_ask_and_add():
    model = csp.Model()
    x = model.var(range(5))
    solver = model.solver()
    solver.solve(on_solution=lambda found: solver.add(x > solver.possible(x)[0]))
    assert solver.possible(x) == [1, 2, 3, 4]


def test_hooks_hints_and_pickle():
    model, q = queens(8)
    solver, recorder = model.solver(), Recorder()
    solver.add(q[0] == 3)
    assert solver.solve(assume=q[1] == 7, hooks=[recorder]).solution[q[:2]] == [3, 7]
    wanted = model.solve(assume=q[0] == 3, seed=5).solution
    solver.hint(wanted)
    assert solver.solve().solution == wanted
    twin, copies = pickle.loads(pickle.dumps((solver, q)))
    assert twin.possible(copies) == solver.possible(q)


@pytest.mark.parametrize("name", ["sead", "is_split", "has_hooks"])
def test_solve_refuses_an_unknown_option(name):
    with pytest.raises(TypeError, match=rf"solve\(\) got an unexpected .* '{name}'"):
        csp.Model().solver().solve(**{name: True})
