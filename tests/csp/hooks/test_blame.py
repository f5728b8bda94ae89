"""Each stated cause implies its pruning or failure, by brute force over plain Python functions."""

import itertools
import operator
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp import study
from tests.support import replayed
from tests.support.watching import Recorder

RELATIONS = {"==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge}
RELATIONS |= {"in": lambda v, values: v in values, "not in": lambda v, values: v not in values}
OF_ALL_RULES = {"an earlier failure", "presolve", "the linear relaxation"}


class Case:
    """A random model whose rules, soft rules and objectives share their parts. Each part is a pair
    of an expression and a function of the variables' values."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.model = model = csp.Model()
        self.domains = [pick.choice([(0, 1), (0, 1, 2), (0, 1, 2, 3), (-1, 1, 2)]) for _ in "abcd"]
        self.xs = [
            model.var(values, name) for values, name in zip(self.domains, "abcd", strict=True)
        ]
        self.numbers = [(x, operator.itemgetter(i)) for i, x in enumerate(self.xs)]
        self.conditions = [self.comparison(self.numbers)]
        for _ in range(3):
            self.numbers.append(self.number())
            self.conditions.append(self.condition())
        self.numbers += self.conditions
        self.hard, self.meanings, self.goals = [], {}, []
        for k in range(pick.randint(1, 3)):
            constraint, self.meanings[f"rule {k}"] = self.condition()
            model.add(constraint, name=f"rule {k}")
            self.hard.append(self.meanings[f"rule {k}"])
        for _ in range(pick.randint(0, 2)):
            self.goals.append(self.total())
        if self.goals:
            model.minimize(*(goal for goal, _ in self.goals))
        self.costs = [[cost] for _, cost in self.goals]
        for k in range(pick.choice([0, 0, 2, 4])):
            constraint, holds = pick.choice([*self.conditions, self.condition()])
            model.prefer(constraint, weight=(weight := pick.randint(1, 4)), name=f"wish {k}")
            self.meanings[f"wish {k}"] = holds
            self.meanings[f"breaking wish {k}"] = lambda v, holds=holds: not holds(v)
            self.costs = self.costs or [[]]
            self.costs[0].append(lambda v, holds=holds, weight=weight: weight * (not holds(v)))

    def cost(self, stage, values):
        return sum(term(values) for term in self.costs[stage])

    def total(self):
        terms = [
            (self.random.choice([-3, -1, 1, 2, 5]), *n) for n in self.random.sample(self.numbers, 3)
        ]
        return sum(w * e for w, e, _ in terms), lambda v: sum(w * f(v) for w, _, f in terms)

    def number(self):
        (a, f), (b, g), (c, h) = self.random.sample(self.numbers, 3)
        p, holds = self.random.choice(self.conditions)
        return self.random.choice([
            (abs(a - b), lambda v: abs(f(v) - g(v))),
            (a * b, lambda v: f(v) * g(v)),
            (csp.maximum([a, b, c]), lambda v: max(f(v), g(v), h(v))),
            (csp.element([a, b], p), lambda v: g(v) if holds(v) else f(v)),
            (csp.count([a, b, c], 1), lambda v: [f(v), g(v), h(v)].count(1)),
            (40 * a - b, lambda v: 40 * f(v) - g(v)),
            self.total(),
        ])  # fmt: skip

    def comparison(self, numbers):
        (a, f), limit = self.random.choice(numbers), self.random.randint(0, 2)
        compare = RELATIONS[self.random.choice(["==", "!=", "<=", ">="])]
        return compare(a, limit), lambda v: compare(f(v), limit)

    def condition(self):
        (a, f), (b, g), (c, h) = self.random.sample(self.numbers, 3)
        (p, s), (q, t) = self.random.choice(self.conditions), self.comparison(self.numbers)
        return self.random.choice([
            (q, t),
            self.comparison([self.total()]),
            (p | q, lambda v: s(v) or t(v)),
            (~p & q, lambda v: not s(v) and t(v)),
            (csp.implies(p, a < b), lambda v: not s(v) or f(v) < g(v)),
            (a == b, lambda v: f(v) == g(v)),
            (csp.all_different([a, b, c]), lambda v: len({f(v), g(v), h(v)}) == 3),
        ])  # fmt: skip


class Judge(csp.Hooks):
    """Follows the domains, and checks each cause, and what a trace that runs before it says."""

    def __init__(self, case, trace):
        self.case, self.trace, self.stage, self.optima = case, trace, -1, []
        self.best, self.names = None, set()

    def on_start(self, view):
        self.stage += 1
        self.start = [view.values(x) for x in self.case.xs]
        self.path = [list(self.start)]
        self.optima = [self.case.cost(k, self.best) for k in range(self.stage + 1) if self.best]
        self.bound = None

    def on_solution(self, solution):
        self.best = solution.values

    def on_choose(self, choice):
        self.path.append(list(self.path[-1]))
        self.narrow(choice)

    def on_unchoose(self, choice):
        self.path.pop()

    def narrow(self, said):
        for i, x in enumerate(self.case.xs):
            kept = [v for v in self.path[-1][i] if x is not said.variable or holds(said, v)]
            self.path[-1][i] = kept or self.path[-1][i]

    def on_prune(self, change, cause):
        domains = list(self.path[-1])
        domains[change.variable.index] = change.removed
        self.check(cause, domains)
        self.narrow(change)

    def on_fail(self, choice, cause):
        if cause.name != "the choice itself" or choice.variable not in dict.fromkeys(self.case.xs):
            self.on_conflict(cause)

    def on_conflict(self, cause):
        self.check(cause, self.path[-1])
        if not OF_ALL_RULES & {part.name for part in cause.parts}:
            shown = list(self.start)
            for i, left in self.trace.clashes[len(self.trace.events) - 1]:
                if i is not None:
                    shown[i] = list(map(int, re.findall(r"-?\d+", left)))
            self.check(cause, shown)

    def check(self, cause, domains):
        step = self.trace.events[-1]
        for part in cause.parts:
            self.names.add(part.name)
            assert part.constraint is None or part.name.removeprefix("breaking ") in (
                step.why or step.cause
            )
            if part.grounds and not any(each.name == "presolve" for each in cause.parts):
                assert step.why.count("the soft rule")
        tests = [self.meaning(part) for part in cause.parts]
        if None not in tests:
            survivors = [v for v in itertools.product(*domains) if all(t(v) for t in tests)]
            assert not survivors, (cause, step)

    def meaning(self, part):
        """What a simple cause says of an assignment. None if that cannot be told from outside."""
        case = self.case
        if part.name in case.meanings:
            return case.meanings[part.name]
        if found := re.fullmatch(r"objective (\d) gets no worse", part.name):
            stage = int(found[1]) - 1
            return lambda v: case.cost(stage, v) <= self.optima[stage]
        if part.name in OF_ALL_RULES:
            return self.is_wanted if part.name != "presolve" or not case.costs else None
        if not part.statements:
            return lambda v: True
        (said,) = part.statements
        if part.name in ("the objective's bound", "a supposed bound on the objective"):
            assert "objective" in (
                self.trace.events[-1].why or ""
            ) or said.variable in dict.fromkeys(case.xs)
            return lambda v: holds(said, case.cost(self.stage, v))
        # A choice on an auxiliary variable: many stand for one of the model's own expressions.
        known = {id(expression): function for expression, function in case.numbers}
        return (function := known.get(id(said.variable))) and (lambda v: holds(said, function(v)))

    def is_wanted(self, values):
        case = self.case
        is_kept = all(case.cost(k, values) <= most for k, most in enumerate(self.optima))
        is_better = not (case.costs and self.best) or (
            case.cost(self.stage, values) < case.cost(self.stage, self.best)
        )
        return is_kept and is_better and all(rule(values) for rule in case.hard)


def holds(said, value):
    return RELATIONS[said.relation](value, said.value)


def judged(seed, **options):
    case, trace = Case(seed), study.Trace()
    hooks = [trace, judge := Judge(case, trace)]
    if case.costs:
        case.model.solve(hooks=hooks, **options)
    else:
        case.model.count(hooks=hooks, **options)
    return judge


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([None, True]), st.booleans())
def test_each_cause_implies_its_step(seed, learn, presolve, is_thinned):
    with pytest.MonkeyPatch.context() as patch:
        if not is_thinned:  # as in a large model, where no cause is confirmed by trying all values
            patch.setattr("csp.hooks.past.MOST_EVALUATED", 0)
        judged(seed, learn=learn, presolve=presolve)


@pytest.mark.parametrize("seed", [9, 28, 35, 1672])
def test_what_presolve_has_merged_or_narrowed_is_put_down_to_it(seed, monkeypatch):
    monkeypatch.setattr("csp.hooks.past.MOST_EVALUATED", 0)
    assert "presolve" in judged(seed, learn=True, presolve=True).names


def causes_of(model, **options):
    model.solve(hooks=[hooks := Recorder()], **options)
    return {repr(change): cause for change, cause in hooks.all("prune")}


@pytest.mark.parametrize("size", [3, 40])
def test_a_shared_condition_is_credited_to_the_rule_that_sets_it(size):
    model = csp.Model()
    items = model.vars(size, ["pack", "leave"], "item")
    model.add(sum(2 * (x == "pack") for x in items) <= 2 * size - 1, name="weight")
    model.add(rule := 3 * (items[0] == "pack") + (items[1] == "pack") >= 3, name="shelter")
    cause = causes_of(model)["item[0] != 'leave'"]
    assert (cause.name, cause.constraint is rule, len(cause.parts)) == ("shelter", True, 1)


def test_the_knapsacks_weight_and_its_bound_each_act_alone():
    model = replayed.packing()
    brancher = csp.in_order(model._variables)
    trace = study.record(model, brancher=brancher, optimise=True, max_events=1000)
    causes = {step.cause for step in trace.events if step.kind == "prune"}
    assert {"weight", "the objective's bound"} <= causes
    assert not [cause for cause in causes if " and " in cause]


def test_a_pruning_that_needs_two_rules_names_both_and_no_third():
    model = csp.Model()
    x, y, z = (model.var(range(100), name) for name in "xyz")
    distance = abs(x - y)
    model.add(distance >= 1, name="apart")
    model.add(distance <= 3, name="near")
    model.add(distance + z >= 10, name="enough")
    cause = causes_of(model)["z >= 7"]
    assert [part.name for part in cause.parts] == ["enough", "near"]
    assert cause.name == "enough and near"
    assert repr(cause.constraint) == repr((distance + z >= 10) & (distance <= 3))


def test_a_soft_rule_is_named_with_what_makes_it_binding():
    trace = study.record(replayed.roster(), optimise=True)
    step = next(s for s in trace.events if s.kind == "prune" and s.cause == "Ann likes days")
    assert re.fullmatch(r"the soft rule “Ann likes days” must be kept \(since .+\)", step.why)
    assert trace.rules[step.rules[0]][:2] == ("Ann likes days", "soft")


def test_a_cycle_is_blamed_on_all_its_links_and_on_nothing_that_follows_it():
    model = replayed.cycle(10**6)
    model.add(model.var(range(10**6), "w") > model._variables[0])
    hooks, causes = csp.Hooks(), []
    hooks.on_conflict = causes.append
    model.solve(hooks=[hooks])
    (cause,) = causes
    assert sorted(map(repr, cause.parts)) == ["x < y", "y < z", "z < x"]


@pytest.mark.parametrize("presolve", [False, True])
@pytest.mark.parametrize("name", ["knapsack", "roster", "logic", "shop"])
def test_finding_the_causes_does_not_change_the_search(name, presolve):
    options = {"presolve": presolve, "learn": True}
    alone = getattr(replayed, name)().solve(**options).stats
    watched = getattr(replayed, name)().solve(hooks=[study.Trace()], **options).stats
    assert watched._replace(seconds=0) == alone._replace(seconds=0)
