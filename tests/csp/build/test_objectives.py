"""Several objectives, priorities, assumptions and broken soft constraints."""

import pickle
import threading
from itertools import product
from random import Random

import pytest

import csp
from csp import study
from tests.support.learning import SEEDS


def random_goals(seed):
    """A model, and for each solution its objective and a key to sort by, the best first."""
    random, model = Random(seed), csp.Model()
    xs = model.vars(4, range(4))
    model.add(xs[0] != xs[1], sum(xs) >= random.randrange(13))
    points = [p for p in product(range(4), repeat=4) if p[0] != p[1]]
    points = [p for p in points if sum(p) >= model.rules[1].constraint.scope[1].value]
    sign, rows = random.choice([1, -1]), []
    for _ in range(random.randint(1, 3)):
        rows.append([random.choice([-1, 0, 0, 1, 0.5]) for _ in xs])
    (model.minimize if sign > 0 else model.maximize)(*(dot(row, xs) for row in rows))
    soft = [
        [random.randrange(4), random.randrange(4), random.choice([1, 2.5]), p] for p in range(-1, 3)
    ]
    soft = random.choices(soft, k=random.randrange(1, 5))
    for place, value, weight, priority in soft:
        model.prefer(xs[place] == value, weight=weight, priority=priority)

    def scores(point):
        penalty = {rank: 0 for *_, rank in soft}
        for place, value, weight, priority in soft:
            penalty[priority] += weight * (point[place] != value)
        own = [(sign, dot(row, point)) for row in rows]
        own[0] = (sign, own[0][1] + sign * penalty.get(0, 0))
        ranks = sorted(penalty, reverse=True)
        pairs = [(1, penalty[r]) for r in ranks if r > 0] + own
        pairs += [(1, penalty[r]) for r in ranks if r < 0]
        shown = tuple(value for _, value in pairs)
        return tuple(s * value for s, value in pairs), shown if len(shown) > 1 else shown[0]

    return model, {point: scores(point) for point in points}


def dot(weights, values):
    return sum(weight * value for weight, value in zip(weights, values, strict=True))


@pytest.mark.parametrize("batch", SEEDS)
def test_stages_agree_with_brute_force(batch):
    for seed in range(25 * batch, 25 * batch + 25):
        model, scores = random_goals(seed)
        seen, steps = [], []
        result = model.solve(
            on_solution=seen.append, progress=lambda a, b, steps=steps: steps.append(a / b)
        )
        if not scores:
            assert (result.status, result.bound) == (csp.Status.UNSATISFIABLE, None)
            continue
        optimum = min(scores.values())[1]
        assert (result.status, result.gap) == (csp.Status.OPTIMAL, 0)
        assert result.objective == result.bound == optimum == scores[result.solution.values][1]
        keys = [scores[each.values][0] for each in seen]
        assert keys == sorted(set(keys), reverse=True)
        assert [each.objective for each in seen] == [scores[each.values][1] for each in seen]
        assert steps == sorted(steps)


def two_stages():
    """The first stage is proved at once, and the second is a hard Golomb ruler."""
    model = csp.Model()
    flag, marks = model.var(range(3)), model.vars(14, range(200))
    model.add(csp.increasing(marks, strict=True))
    model.add(csp.all_different(b - a for i, b in enumerate(marks) for a in marks[:i]))
    return model, flag, marks[-1]


def test_it_is_optimal_only_if_every_stage_is_proved():
    model, flag, length = two_stages()
    model.minimize(flag, length)
    stop = threading.Event()
    result = model.solve(stop=stop, on_bound=lambda bound: bound[1] > 0 and stop.set())
    assert result.status is csp.Status.SATISFIED
    assert result.bound[0] == result.objective[0] == 0
    assert result.gap == (result.objective[1] - result.bound[1]) / result.objective[1] > 0


def test_a_stage_that_ends_within_the_gap_leaves_later_bounds_open():
    model, flag, length = two_stages()
    model.minimize(length, -flag)
    result = model.solve(gap=0.99)
    assert result.status is csp.Status.SATISFIED
    assert result.bound[1] == -float("inf")
    assert result.objective[1] < 0


def test_one_time_limit_covers_all_stages():
    model, flag, length = two_stages()
    model.minimize(flag, length)
    assert model.solve(time_limit=0).status is csp.Status.UNKNOWN


def test_every_objective_has_to_be_defined():
    model = csp.Model()
    x = model.var(range(3))
    model.minimize(x, 6 // x)
    assert model.solve().objective == (1, 6)


def test_a_later_objective_replaces_all_earlier_ones():
    model = csp.Model()
    x = model.var(range(3))
    model.minimize(x, -x)
    twin = model.copy()
    model.maximize(x)
    assert (model.solve().objective, twin.solve().objective) == (2, (0, 0))
    with pytest.raises(TypeError, match="separate arguments"):
        model.minimize([x, x])


def test_hooks_see_each_stage_and_only_better_solutions():
    class Watcher(csp.Hooks):
        def on_solution(self, solution):
            hooked.append(solution.objective)

    (model, scores), hooked, told = random_goals(2), [], []
    result = model.solve(hooks=[Watcher()], on_solution=lambda each: told.append(each.objective))
    assert hooked == told
    assert result.objective == told[-1] == min(scores.values())[1]


def test_stages_on_workers():
    model, scores = random_goals(2)
    assert model.solve(workers=2).objective == min(scores.values())[1]


def test_a_solution_lists_the_soft_constraints_that_it_breaks():
    model = csp.Model()
    x = model.var(range(3), "x")
    model.prefer(x == 0, weight=0.5, name="low")
    model.prefer(csp.predicate(lambda value: value == 2, [x]), priority=1, name="high")
    solution = model.solve().solution
    assert repr(solution.broken) == "[low: x == 0 (weight 0.5)]"
    names = {each[x]: [rule.name for rule in each.broken] for each in model.solutions()}
    assert names == {0: ["high"], 1: ["low", "high"], 2: ["low"]}
    stored = pickle.loads(pickle.dumps(solution))
    assert stored[x] == 2
    assert repr(stored.broken) == repr(solution.broken)


def test_assumptions_hold_for_one_call():
    model = csp.Model()
    x, y = model.vars(2, range(4))
    model.maximize(x + y)
    assert model.solve(assume=[x < y]).objective == 5
    assert model.solve(assume={x: 0}).objective == 3
    assert model.solve(assume=x > 3).status is csp.Status.UNSATISFIABLE
    assert (model.solve().objective, model.rules) == (6, [])


def test_a_model_hands_out_copies_of_its_lists():
    model = csp.Model()
    x = model.var(range(2))
    model.add(x > 0)
    model.variables.clear()
    model.rules.clear()
    assert [each is x for each in model.variables] == [True]
    assert model.count() == 1


@pytest.mark.parametrize("presolve", [True, False])
def test_if_then_else_needs_only_the_chosen_side_defined(presolve):
    model = csp.Model()
    x, y = model.vars(2, range(-2, 3))
    inner = csp.if_then_else(x > 0, x // y, csp.if_then_else(x < -1, 7, csp.element([1, 2], y)))
    label = csp.if_then_else(y == 0, "none", "some")
    rule = csp.if_then_else(label == "none", ~(inner >= 2), inner >= 1)

    def holds(a, b):
        value = 7 if a < -1 else {0: 1, 1: 2}.get(b)
        if a > 0:
            value = a // b if b else None
        return (
            not (value is not None and value >= 2) if b == 0 else value is not None and value >= 1
        )

    for solution in model.solutions():
        assert solution[rule] == holds(*solution.values)
    model.add(rule)
    wanted = [pair for pair in product(range(-2, 3), repeat=2) if holds(*pair)]
    assert sorted(each.values for each in model.solutions(presolve=presolve)) == wanted


def test_a_pickled_solution_lists_what_it_breaks():
    model = csp.Model()
    x = deep = model.var(range(3))
    for _ in range(150):
        deep = abs(deep)
    model.add(x == 1)
    model.prefer(deep == 0, name="zero")
    model.prefer(x == 1, name="one")
    stored = pickle.loads(pickle.dumps(model.solve().solution))
    assert [rule.name for rule in stored.broken] == ["zero"]


def test_a_trace_follows_every_stage():
    model, trace = csp.Model(), study.Trace()
    x, y = model.vars(2, range(4))
    model.add(x + y <= 4)
    model.maximize(x, y)
    assert model.solve(hooks=[trace]).objective == (3, 1)
    assert (trace.ending, [*trace.objectives.values()][-1]) == ("optimum", (3, 1))
    with pytest.raises(ValueError, match="one search"):
        model.solve(hooks=[trace])
