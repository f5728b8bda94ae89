"""`reservoir`, a changing `cumulative` and `makespan`, against brute force."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp

DOMAINS = st.lists(st.integers(-2, 3), min_size=1, max_size=2, unique=True)
BITS = st.sampled_from([[1], [0, 1]])


def assert_same_solutions(model, domains, constraint, is_solution):
    cases = set(product(*domains))
    expected = set(filter(is_solution, cases))
    for posted, wanted in ((constraint, expected), (~constraint, cases - expected)):
        copy = model.copy()
        copy.add(posted)
        copy = pickle.loads(pickle.dumps(copy))
        assert sorted(each.values for each in copy.solutions(learn=True)) == sorted(wanted)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(DOMAINS, DOMAINS, BITS), max_size=3), DOMAINS, st.booleans())
def test_a_reservoir_has_the_solutions_of_its_definition(events, highs, has_low):
    model, domains = csp.Model(), [*(each for event in events for each in event), highs]
    *xs, high = [model.var(each) for each in domains]
    low = -1 if has_low else None

    def is_solution(values):
        happened = [(t, c) for t, c, p in zip(*[iter(values[:-1])] * 3, strict=True) if p]
        levels = [1 + sum(c for t, c in happened if t <= now) for now in range(-3, 4)]
        return max(levels) <= values[-1] and (low is None or min(levels) >= low)

    stock = csp.reservoir(xs[::3], xs[1::3], low, high, 1, present=[x == 1 for x in xs[2::3]])
    assert_same_solutions(model, domains, stock, is_solution)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(DOMAINS, BITS), max_size=3),
    st.dictionaries(st.integers(-3, 5), DOMAINS, min_size=1, max_size=3),
)
def test_a_changing_capacity_has_the_solutions_of_its_definition(jobs, steps):
    model, domains = csp.Model(), [*(each for job in jobs for each in job), *steps.values()]
    xs, end = [model.var(each) for each in domains], 2 * len(jobs)
    tasks = [csp.Task(xs[k], 2, present=xs[k + 1] == 1) for k in range(0, end, 2)]

    def is_solution(values):
        capacities, capacity = dict(zip(steps, values[end:], strict=True)), 0
        for now in range(-3, 6):
            capacity = capacities.get(now, capacity)
            if sum(values[k + 1] * (0 <= now - values[k] < 2) for k in range(0, end, 2)) > capacity:
                return False
        return True

    shared = csp.cumulative(tasks, [1] * len(tasks), dict(zip(steps, xs[end:], strict=True)))
    assert_same_solutions(model, domains, shared, is_solution)


def test_a_makespan_leaves_out_absent_tasks():
    model = csp.Model()
    tasks = [model.task([-5, 3], length, optional=True) for length in (1, 2)]
    last = model.var(range(-9, 9))
    model.add(last == csp.makespan(tasks))
    solutions = list(model.solutions())
    assert len(solutions) == 16
    for each in solutions:
        assert each[last] == max((task.end for task in each[tasks] if task), default=0)


def test_data_goes_by_label_and_may_have_fractions():
    model = csp.Model()
    at = model.var_dict(["fill", "draw"], range(3))
    model.add(csp.reservoir(at, pd.Series({"draw": -0.3, "fill": 0.2}), 0, np.inf, initial=0.1))
    task = model.task(range(4), 1)
    model.add(csp.cumulative([task], [0.5], pd.Series([0.4, 0.5, 0.25], index=[0, 1, 2])))
    found = {(s[at["fill"]], s[at["draw"]], s[task.start]) for s in model.solutions()}
    assert found == {(fill, draw, 1) for draw in range(3) for fill in range(draw + 1)}


def test_a_reservoir_prunes_times_and_changes_without_search():
    class Root(csp.Hooks):
        def on_start(self, view):
            self.view, self.values = view, None

        def on_choose(self, choice):
            self.values = self.values or [self.view.values(x) for x in (draw, fill, amount)]

    model = csp.Model()
    draw, fill, amount = model.var(range(8)), model.var(range(5, 20)), model.var(range(9))
    spare = model.bool_var()  # the first choice, which changes nothing else
    model.add(csp.reservoir([draw, fill, 9], [-2, amount, -1], 0, None))
    model.solve(hooks=[root := Root()], brancher=csp.in_order([spare]))
    assert root.values == [[5, 6, 7], [5, 6, 7], [3, 4, 5, 6, 7, 8]]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda x, task: csp.reservoir([x], [1, 2], 0, 3), "1 times but 2 changes"),
        (lambda x, task: csp.reservoir([x], [1], 0, 3, present=[]), "0 truth values"),
        (lambda x, task: csp.reservoir([x], [1], 2, 3), "initial is 0 and low is 2"),
        (lambda x, task: csp.reservoir([x], [1], 0, 3, 4), "initial is 4 and high is 3"),
        (lambda x, task: csp.reservoir([0.5], [1], 0, 3), "0.5 is not an integer"),
        (lambda x, task: csp.reservoir([x], [float("nan")], 0, 3), "not a finite number"),
        (lambda x, task: csp.cumulative([task], [1], [(0, 2), (3, 1)]), r"write `dict\(pairs\)`"),
        (lambda x, task: csp.cumulative([task], [1], {}), "at least one time"),
        (lambda x, task: csp.cumulative([task], [1], {"Monday": 1}), "not 'Monday'"),
        (lambda x, task: csp.cumulative([task], [1], {4: -1}), "from time 4 on is negative"),
    ],
)
def test_bad_data_is_named(make, words):
    model = csp.Model()
    with pytest.raises(csp.ModelError, match=words):
        make(model.var(range(3)), model.task(range(3), 1))
