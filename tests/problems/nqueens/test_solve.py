"""`solve` and `solutions`, against a checker and a brute force that share no code with them."""

import sys
from itertools import combinations, islice, permutations

import numpy as np
import pytest

from problems import nqueens
from tests.support.processes import stops_on_ctrl_c
from tests.support.watching import Recorder, Replay

PUBLISHED = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352]  # OEIS A000170
each_method = pytest.mark.parametrize("method", ["scan", "sets", "bitmask", "global"])


def is_peaceful(columns):
    pairs = combinations(enumerate(columns), 2)
    return all(c != d and abs(c - d) != s - r for (r, c), (s, d) in pairs)


def columns_of(board):
    assert all(sorted(row) == ["."] * (len(board) - 1) + ["Q"] for row in board)
    return tuple(row.index("Q") for row in board)


@each_method
def test_the_smallest_boards(method):
    assert [nqueens.solve(n, method=method) for n in range(4)] == [[[]], [["Q"]], [], []]
    assert nqueens.solve(4, method=method) == [
        [".Q..", "...Q", "Q...", "..Q."],
        ["..Q.", "Q...", "...Q", ".Q.."],
    ]


@each_method
@pytest.mark.parametrize("n", range(8))
def test_boards_and_their_order_match_brute_force(n, method):
    expected = list(filter(is_peaceful, permutations(range(n))))
    for hooks in ([], [Recorder()]):
        assert list(map(columns_of, nqueens.solve(n, method=method, hooks=hooks))) == expected
    assert list(nqueens.solutions(n, method=method)) == expected


@each_method
@pytest.mark.parametrize("n", [8, 9])
def test_boards_are_peaceful_distinct_complete_and_symmetric(n, method):
    boards = nqueens.solve(n, method=method)
    found = list(map(columns_of, boards))
    assert len(found) == PUBLISHED[n]
    assert all(map(is_peaceful, found))
    assert found == sorted(set(found))
    # A mirror and a transposition generate all eight symmetries.
    assert sorted([row[::-1] for row in board] for board in boards) == sorted(boards)
    transposed = (list(map("".join, zip(*board, strict=True))) for board in boards)
    assert sorted(transposed) == sorted(boards)


@pytest.mark.parametrize(
    ("method", "n", "chosen", "explored"),
    [
        ("scan", 4, 60, 16),
        ("sets", 4, 60, 16),
        ("bitmask", 4, 16, 16),
        ("scan", 8, 15_720, 2_056),
        ("sets", 8, 15_720, 2_056),
        ("bitmask", 8, 2_056, 2_056),
        ("scan", 1, 1, 1),
        ("bitmask", 1, 1, 1),
    ],
)
def test_hooks_see_the_whole_textbook_tree(method, n, chosen, explored):
    hooks = Recorder()
    nqueens.solve(n, method=method, hooks=[hooks])
    counts = [hooks.counts[event] for event in ("choose", "explore", "fail", "solution")]
    assert counts == [chosen, explored, chosen - explored, PUBLISHED[n]]
    assert all(repr(c) == f"q[{c.depth - 1}] == {c.value}" for c in hooks.all("choose"))
    hooks.assert_balanced()


@each_method
def test_hooks_may_come_from_a_generator_and_can_replay_the_search(method):
    replay = Replay()
    assert len(nqueens.solve(5, method=method, hooks=iter([replay]))) == 10
    assert replay.counts["solution"] == 10


@each_method
def test_a_dropped_iterator_undoes_its_choices(method):
    hooks = Recorder()
    assert next(nqueens.solutions(6, method=method, hooks=[hooks])) == (1, 3, 5, 0, 2, 4)
    assert hooks.counts["solution"] == 1
    hooks.assert_balanced()


def test_solutions_is_lazy_past_the_limit_of_solve():
    first, second = islice(nqueens.solutions(17), 2)
    assert first < second
    assert is_peaceful(first)
    assert sorted(first) == list(range(17))


def test_boards_do_not_share_lists():
    boards = nqueens.solve(6)
    assert len(set(map(id, boards))) == 4


@pytest.mark.parametrize("function", [nqueens.solve, nqueens.solutions])
def test_bad_input_is_refused_at_once(function):
    with pytest.raises(ValueError, match="-1"):
        function(-1)
    for n in (4.0, "4", None, True):
        with pytest.raises(TypeError, match="integer"):
            function(n)
    with pytest.raises(ValueError, match=r"bitmask.*'magic'"):
        function(4, method="magic")
    with pytest.raises(TypeError, match="hooks"):
        function(4, hooks=[print])
    assert len(list(function(np.int8(6)))) == 4


@pytest.mark.parametrize("n", [17, 10**30])
def test_solve_refuses_a_list_that_would_not_fit(n):
    with pytest.raises(ValueError, match=r"16.*solutions.*count"):
        nqueens.solve(n)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(
    "call", ["solve(16)", "solve(16, method='scan')", "solutions(10_000).__next__()"]
)
def test_ctrl_c(call):
    assert stops_on_ctrl_c("from problems import nqueens", f"nqueens.{call}")
