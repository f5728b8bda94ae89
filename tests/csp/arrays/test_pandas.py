"""A table holds its cells, and a labelled array is looked up by its labels."""

import pandas as pd
import pytest

import csp
from tests.support.models import listed


@pytest.fixture
def model():
    return csp.Model()


@pytest.fixture
def frame(model):
    return pd.DataFrame(model.vars((2, 2), range(4)), index=["am", "pm"], columns=[7, 9])


def test_a_frame_of_variables_is_its_cells(model, frame):
    model.add(csp.all_different(frame))
    assert model.count() == 24
    model.add(csp.maximum(frame) == frame.loc["pm", 7], csp.increasing(frame.loc["am"]))
    assert model.count() == 3
    assert model.count(over=frame) == 3


def test_a_solution_gives_a_frames_rows(model, frame):
    model.add(csp.increasing(frame, strict=True))
    assert model.solve().solution[frame].to_numpy().tolist() == [[0, 1], [2, 3]]


def test_a_frame_gives_a_table_its_rows(model):
    model.add(csp.table(model.vars(2, range(5)), pd.DataFrame([[3, 4], [2, 2], [4, 0]])))
    assert listed(model) == [(2, 2), (3, 4), (4, 0)]


def test_a_series_is_looked_up_by_its_labels(model):
    x = model.var(range(5))
    price = csp.element(pd.Series([10, 20, 30], index=[1, 2, 3]), x)
    model.add(price > 0)
    assert sorted(each[x, price] for each in model.solutions()) == [(1, 10), (2, 20), (3, 30)]


def test_a_frame_is_looked_up_by_row_and_column(model):
    row, column = model.var(["am", "pm"]), model.var(range(10))
    costs = pd.DataFrame([[1, 2], [3, 4]], index=["am", "pm"], columns=[7, 9])
    model.add(csp.element(costs, (row, column)) == 3)
    assert listed(model) == [("pm", 7)]


def test_a_number_cannot_look_up_names(model):
    with pytest.raises(csp.ModelError, match="looked up by its labels"):
        csp.element(pd.Series([1, 2], index=["a", "b"]), model.var(range(2)))


@pytest.mark.parametrize(
    "compare",
    [
        lambda frame: frame != 1,
        lambda frame: frame[7] == frame[9],
        lambda frame: frame.sum(axis=1) == 1,
        lambda frame: frame[7].ne(1),
        lambda frame: frame[7] <= 2,
    ],
)
def test_a_comparison_of_a_whole_frame_is_refused_and_not_taken_for_false(compare, frame):
    with pytest.raises(csp.ModelError, match="one by one"):
        compare(frame)
