"""Where both sides have labels, pandas objects are matched by those and not by position."""

import pandas as pd
import pytest

import csp
from tests.support.models import listed

SIZES = pd.Series({"c": 3, "a": 1, "spare": 9, "b": 2})


@pytest.fixture
def model():
    return csp.Model()


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (pd.Index([3, 1]), [3, 1]),
        (pd.MultiIndex.from_product([["a"], [1, 2]]), [("a", 1), ("a", 2)]),
        (pd.Series({"b": 5, "a": 5}), ["b", "a"]),
        (pd.Series([5, 5], index=pd.Index([7, 8], name="id")), [7, 8]),
        (pd.Series(["b", "x", "a"])[[0, 2]], ["b", "a"]),
    ],
)
def test_keys(model, keys, expected):
    assert list(model.var_dict(keys, range(2))) == expected


@pytest.mark.parametrize("pack", [dict, pd.Series])
@pytest.mark.parametrize(
    "constraint",
    [
        lambda xs, sizes: csp.bin_packing(xs, sizes, [1, 5]),
        lambda xs, sizes: csp.lex_less(xs, sizes),
        lambda xs, sizes: csp.table(xs, pd.DataFrame([sizes]) // 2),
        lambda xs, sizes: csp.cumulative(tasks(xs), sizes, 3),
        lambda xs, sizes: csp.no_overlap_2d(tasks(xs), tasks(sizes, 2)),
    ],
)
def test_the_order_of_labels_does_not_matter(model, constraint, pack):
    xs, twin = model.var_dict(["a", "b", "c"], range(3)), model.copy()
    model.add(constraint(pack(xs), SIZES))
    twin.add(constraint(list(xs.values()), [1, 2, 3]))
    assert listed(model) == listed(twin) != []
    with pytest.raises(csp.ModelError, match="no 'b'"):
        constraint(pack(xs), SIZES.drop("b"))


def tasks(starts, duration=1):
    if isinstance(starts, list):
        return [csp.Task(start, duration) for start in starts]
    made = {key: csp.Task(start, duration) for key, start in starts.items()}
    return made if isinstance(starts, dict) else pd.Series(made)


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        (["a", "b"], pd.Series([1, 2])),
        ([1, 2], pd.Series([1, 2])),
        (["a", "b"], {"b": 2, "a": 1}),
    ],
)
def test_row_numbers_go_by_position_and_a_dictionary_by_key(model, keys, sizes):
    model.add(csp.bin_packing(model.var_dict(keys, range(2)), sizes, [1, 2]))
    assert listed(model) == [(0, 1)]


def test_nested_dictionaries_go_by_key(model):
    bins = {"crate": model.var_dict(["a", "b"], range(2))}
    model.add(csp.bin_packing(bins, {"crate": {"b": 2, "a": 1}}, [1, 2]))
    assert listed(model) == [(0, 1)]


@pytest.mark.parametrize("pack", [dict, pd.Series])
@pytest.mark.parametrize(
    ("keys", "labels"),
    [([101, 102], ["102", "101"]), (["a", "b"], [4, 9]), ([0, 1], ["a", "b"]), ([0, 1], [1, 2])],
)
@pytest.mark.parametrize(
    "use",
    [
        lambda _, xs, data: csp.bin_packing(xs, data, [1, 5]),
        lambda _, xs, data: csp.lex_less_equal(xs, data),
        lambda _, xs, data: csp.table(xs, [data]),
        lambda _, xs, data: csp.table(xs, pd.DataFrame([data])),
        lambda _, xs, data: csp.cumulative(tasks(xs), data, 5),
        lambda _, xs, data: csp.no_overlap_2d(tasks(xs), tasks(data)),
        lambda _, xs, data: csp.no_overlap(tasks(xs), setup=dict.fromkeys(xs, data)),
        lambda _, xs, data: csp.routes(xs, depot=7).capacity(data, 9),
        lambda _, xs, data: csp.routes(xs, depot=7, optional=pd.Series(data) > 0),
        lambda model, xs, data: model.hint(xs, data),
    ],
)
def test_labels_that_do_not_match_never_go_by_position(model, use, keys, labels, pack):
    xs = model.var_dict(keys, range(8))
    with pytest.raises(csp.ModelError, match=r"label|no entry|not a place"):
        use(model, xs, pack(dict(zip(labels, [5, 1], strict=True))))


@pytest.mark.parametrize("pack", [dict, pd.Series])
def test_a_row_of_a_table_goes_by_label(model, pack):
    model.add(csp.table(model.var_dict([1, 2], range(4)), [pack({2: 0, 1: 3})]))
    assert listed(model) == [(3, 0)]


@pytest.mark.parametrize("pack", [dict, pd.Series])
def test_keys_that_are_places_count_in_any_order(model, pack):
    after, before = model.var_dict([1, 0, 2], range(3)), model.vars(3, range(3))
    model.add(csp.circuit(pack(after)), csp.inverse(pack(after), before), after[0] == 1)
    found = [each[after, before] for each in model.solutions()]
    assert found == [({0: 1, 1: 2, 2: 0}, [2, 0, 1])]


def test_a_series_is_a_dictionary_of_counts_or_transitions(model):
    xs = model.vars(3, ["a", "b"])
    model.add(csp.cardinality(xs, pd.Series({"b": 1, "a": 2})))
    model.add(csp.regular(xs, pd.Series({(0, "a"): 0, (0, "b"): 1, (1, "a"): 2}), 0, [2]))
    assert listed(model) == [("a", "b", "a")]


def test_hints_go_by_label(model):
    xs = model.var_dict(["a", "b", "c"], range(5))
    cells = model.var_dict([("r", 1), ("r", 2)], range(5))
    model.hint(xs, SIZES.drop("spare"))
    model.hint(cells, pd.DataFrame({2: [4], 1: [3]}, index=["r"]))
    assert model.solve().solution.values == (1, 2, 3, 3, 4)
    model.hint(pd.Series({xs["a"]: 4, xs["b"]: 3}))
    assert model.solve().solution.values == (4, 3, 3, 3, 4)
    with pytest.raises(csp.ModelError, match="'spare'"):
        model.hint(xs, SIZES)


def test_arithmetic_goes_by_label_and_a_missing_one_is_not_skipped(model):
    xs = pd.Series(model.var_dict(["a", "b", "c"], range(2)))
    model.add((SIZES * xs).sum() == 4)
    assert listed(model) == [(1, 0, 1)]
    with pytest.raises(csp.ModelError, match="nan"):
        (SIZES.drop("b") * xs).sum()


def test_beside_an_expression_the_labels_stay(model):
    y, xs = model.var(range(10)), pd.Series(model.var_dict(["a", "b"], [4, 5]))
    model.add(rules := SIZES.drop("spare") + y <= y * 2, xs >= y, y != SIZES.to_frame())
    assert list(rules.index) == ["c", "a", "b"]
    assert [solution[y] for solution in model.solutions(over=y)] == [4, 5]


def test_beside_an_array_it_goes_by_position(model):
    x, frame = model.array((2, 2), range(4)), pd.DataFrame({"p": [1, 2], "q": [0.5, 3]}, ["b", "a"])
    model.add(frame <= x, (frame * x).sum() == 14.5, frame["p"] >= x[:, 0])
    assert listed(model) == [(1, 1, 2, 3)]


def test_a_frame_of_variables_comes_back_as_a_frame(model):
    labels = {"index": ["am", "pm"], "columns": [7, 9]}
    frame = pd.DataFrame(model.array((2, 2), range(4)), **labels)
    model.add(csp.VarArray(frame) == [[0, 1], [2, 3]])
    solution = model.solve().solution
    pd.testing.assert_frame_equal(solution[frame], pd.DataFrame([[0, 1], [2, 3]], **labels))
    assert solution[frame[9]] == [1, 3]
