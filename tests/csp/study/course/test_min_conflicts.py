from itertools import combinations, product

import pytest
from hypothesis import given, settings

import csp
from csp import study
from tests.csp.study.course.networks import mixed_model, networks, queens
from tests.csp.study.course.reference import holds


@settings(max_examples=60)
@given(networks)
def test_it_solves_a_small_model_exactly_when_that_is_possible(network):
    model, domains, constraints = network
    right = [row for row in product(*domains) if all(holds(each, row) for each in constraints)]
    result = study.min_conflicts(model, seed=1, max_steps=3000 if right else 20)
    assert result.solution.values in right if right else result.status is csp.Status.UNKNOWN


@pytest.mark.parametrize("seed", range(10))
def test_queens_take_the_same_steps_by_pairs_and_by_all_different(seed):
    first, second = (
        study.min_conflicts(queens(8, style), seed=seed) for style in ("all_different", "pairs")
    )
    assert (first.solution, first.stats.choices) == (second.solution, second.stats.choices)
    placed = combinations(enumerate(first.solution.values), 2)
    assert all(abs(a - b) not in (0, j - i) for (i, a), (j, b) in placed)


def test_it_takes_any_model():
    model = mixed_model()
    assert study.min_conflicts(model).solution in list(model.solutions())
    assert study.min_conflicts(csp.Model()).solution.values == ()
    model.var([])
    assert study.min_conflicts(model).status is csp.Status.UNSATISFIABLE


def test_an_error_in_a_predicate_is_not_hidden():
    model = csp.Model()
    model.add(csp.predicate(lambda value: value.misspelt, [model.var(range(3))]))
    with pytest.raises(AttributeError, match="misspelt"):
        study.min_conflicts(model)
