"""Random nested models against brute force."""

import pickle
from collections import Counter

import pytest

import csp
from tests.support.effort import EFFORT
from tests.support.random_models import RandomModel
from tests.support.searches import check_optimum, watched_options
from tests.support.terms import NoValue
from tests.support.watching import Recorder

BATCHES = range(3 * EFFORT)


def cases(batch, size, **options):
    for seed in range(1000 * batch, 1000 * batch + size):
        case = RandomModel(seed, **options)
        print(f"\nseed {seed}\n{case.model}")  # shown on failure
        yield case


@pytest.mark.parametrize("batch", BATCHES)
def test_solutions_and_counts(batch):
    for case in cases(batch, 50):
        expected = case.solutions()
        for presolve in (True, False):
            found = case.model.solutions(presolve=presolve)
            assert Counter(s.values for s in found) == Counter(expected)
        with watched_options(case) as options:
            assert case.model.count(**options) == len(expected)
        with watched_options(case, solving=True) as options:
            result = case.model.solve(**options)
        assert result.status is (csp.Status.SATISFIED if expected else csp.Status.UNSATISFIABLE)
        assert not expected or result.solution.values in expected


@pytest.mark.parametrize("batch", BATCHES)
def test_projections(batch):
    for case in cases(batch, 30):
        terms = [*case.integers, *case.labelled, *case.sets, *case.tasks, case.constraint(1)]
        shown = case.random.sample(terms, case.between(0, 3))
        over = [term.expression for term in shown]
        everything = set(case.solutions())
        expected = {tuple(term.value(each) for term in shown) for each in everything}
        assert case.model.count(over=over) == len(expected)
        with watched_options(case) as options:
            found = list(case.model.solutions(over=over, **options))
        assert Counter(tuple(s[over]) for s in found) == Counter(expected)
        assert {s.values for s in found} <= everything


@pytest.mark.parametrize("batch", BATCHES)
def test_optima(batch):
    for case in cases(batch, 30):
        value, best = case.add_objective()
        values = {each: value(each) for each in case.solutions() if value(each) is not None}
        for presolve in (True, False):
            check_optimum(case.model, values, best, presolve=presolve)
        case.model.hint({x: case.pick([*case.domains[x.index], 9]) for x in case.variables[::2]})
        with watched_options(case, solving=True) as options:
            check_optimum(case.model, values, best, **options)


@pytest.mark.parametrize("batch", BATCHES)
def test_hooks_change_nothing_once_presolve_is_given(batch):
    for case in cases(batch, 15):
        case.add_objective()
        for presolve in (True, False):
            options = {
                "presolve": presolve,
                "brancher": case.pick([None, csp.in_order(case.variables)]),
            }
            plain, watched = (case.model.solve(hooks=h, **options) for h in ([], [Recorder()]))
            assert plain.solution == watched.solution
            assert plain.stats._replace(seconds=0) == watched.stats._replace(seconds=0)


@pytest.mark.parametrize("batch", BATCHES)
def test_conflicts_clash_and_are_minimal(batch):
    for case in cases(batch, 8, integers=2, rules=(5, 8)):
        items = case.model.conflict()
        clash = [case.rules[int(item.name)] for item in items]
        assert len({item.name for item in items}) == len(items)
        assert bool(clash) != bool(case.solutions())
        assert not clash or not case.solutions(clash)
        for place in range(len(clash)):
            assert case.solutions(clash[:place] + clash[place + 1 :])


@pytest.mark.parametrize("batch", BATCHES)
def test_expressions_evaluate_and_pickle(batch):
    for case in cases(batch, 25, rules=(0, 0)):
        solution = case.model.solve(seed=batch).solution
        for term in [case.number(3), case.anything(2), case.constraint(3), *case.sets, *case.tasks]:
            twin = pickle.loads(pickle.dumps(term.expression))
            assert repr(twin) == repr(term.expression)
            try:
                expected = term.value(solution.values)
            except NoValue:
                with pytest.raises(csp.ModelError, match="undefined"):
                    solution[twin]
            else:
                assert solution[twin] == expected
        rule = case.constraint(2)
        case.model.add(rule.expression)
        assert pickle.loads(pickle.dumps(case.model)).count() == len(case.solutions([rule]))


@pytest.mark.parametrize("batch", BATCHES)
def test_huge_values_are_right_or_refused(batch):
    far = [
        sign * (2**power - less) for sign in (1, -1) for power in (30, 59, 60) for less in (0, 1)
    ]
    answered = 0
    for case in cases(batch, 20, far=far):
        try:
            assert case.model.count(time_limit=20) == len(case.solutions())
            value, best = case.add_objective()
            values = {each: value(each) for each in case.solutions() if value(each) is not None}
            check_optimum(case.model, values, best, time_limit=20)
            answered += 1
        except csp.ModelError as error:
            if "2**6" not in str(error):
                raise
    assert answered
