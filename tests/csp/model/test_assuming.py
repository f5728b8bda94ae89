"""A value is never parted from its variable, however `assume=` is spelled."""

import pandas as pd
import pytest

import csp


@pytest.mark.parametrize("value", [False, True])
@pytest.mark.parametrize("spelled", [dict, dict.items, pd.Series, lambda picks: [picks, True]])
def test_values_by_variable(spelled, value):
    model = csp.Model()
    x = model.bool_var()
    model.prefer(x != value)
    assert model.solve(assume=spelled({x: value})).solution[x] is value


def test_names_and_pairs_are_refused():
    model = csp.Model()
    x = model.bool_var("x")
    with pytest.raises(TypeError, match="must be variables"):
        model.solve(assume={"x": True})
    with pytest.raises(TypeError, match="no pairs"):
        model.solve(assume=[(x, False)])
    assert model.solve(assume={"named": x}).solution[x]


def test_the_rules_of_another_model():
    model = csp.Model()
    x = model.var(range(3))
    stricter = model.copy()
    stricter.add(x == 2, name="large")
    assert model.solve(assume=stricter.rules).solution[x] == 2
