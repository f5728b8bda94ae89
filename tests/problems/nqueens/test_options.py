"""Completion, symmetry classes, the torus and `find`, against brute force."""

import csv
import json
import re
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from problems import nqueens
from problems.nqueens.finding import finder
from tests.support.effort import EFFORT
from tests.support.processes import stops_on_ctrl_c

DATA = Path(__file__).parents[4] / "shared/data/queens"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="needs the public data")


def is_valid(columns, toroidal=False):
    n = len(columns)
    lines = [[c + slope * r for r, c in enumerate(columns)] for slope in (1, -1)]
    wrapped = [[k % n if toroidal else k for k in line] for line in lines]
    return sorted(columns) == list(range(n)) and all(len(set(line)) == n for line in wrapped)


@cache
def every_board(n, toroidal):
    return [board for board in permutations(range(n)) if is_valid(board, toroidal)]


def keeps_to(board, placed, blocked):
    return all(board[r] == c for r, c in placed) and all(board[r] != c for r, c in blocked)


def rows_of(name):
    with (DATA / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


@st.composite
def puzzles(draw):
    n, toroidal = draw(st.integers(1, 7)), draw(st.booleans())
    square = st.tuples(st.integers(0, n - 1), st.integers(0, n - 1))
    promising = [list(enumerate(board)) for board in every_board(n, toroidal)]
    source = st.sampled_from(draw(st.sampled_from(promising))) | square if promising else square
    placed, blocked = draw(st.lists(source, max_size=3)), draw(st.lists(square, max_size=8))
    return n, {"placed": placed, "blocked": blocked, "toroidal": toroidal}


@settings(max_examples=150 * EFFORT)
@given(puzzles(), st.sampled_from([None, *nqueens.METHODS]), st.none() | st.integers(-5, 2**70))
def test_every_function_agrees_with_brute_force(puzzle, method, seed):
    n, options = puzzle
    boards = every_board(n, options["toroidal"])
    expected = [each for each in boards if keeps_to(each, options["placed"], options["blocked"])]
    assert list(nqueens.solutions(n, method=method, **options)) == expected
    drawn = nqueens.solve(n, method=method, hooks=[csp.Hooks()], **options)
    assert [tuple(row.index("Q") for row in board) for board in drawn] == expected
    assert nqueens.count(n, **options) == nqueens.model(n, **options)[0].count() == len(expected)
    found = nqueens.find(n, seed=seed, **options)
    assert tuple(found) in expected if expected else found is None


@settings(max_examples=60 * EFFORT)
@given(puzzles(), st.booleans())
def test_find_stays_complete_when_the_engine_gets_only_some_rows(puzzle, lazily):
    n, options = puzzle
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finder, "FIRST_CORE", 1)
        patch.setattr(finder, "PATIENCE", 1)
        patch.setattr(finder, "MOST_LISTED", 0 if lazily else 100)
        found = nqueens.find(n, seed=1, **options)
    expected = list(nqueens.solutions(n, **options))
    assert tuple(found) in expected if expected else found is None


def test_the_classic_completion():
    placed = [(3, 1), (4, 3)]
    assert nqueens.count(8, placed=placed) == len(nqueens.solve(8, placed=iter(placed))) == 2


@pytest.mark.parametrize(
    "blocked", [[(0, 0), (8, 8)], [(4, 4)], [(0, 1), (1, 0)], [(0, 3), (0, 5)], [(2, 3), (6, 5)]]
)
def test_counting_uses_only_the_symmetries_that_the_board_keeps(blocked):
    expected = sum(keeps_to(board, [], blocked) for board in nqueens.solutions(9))
    assert nqueens.count(9, blocked=blocked) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"placed": [(0, 0), (0, 5)]}, "(0, 0) and (0, 5) attack"),
        ({"placed": [(1, 2), (3, 4)]}, "(1, 2) and (3, 4) attack"),
        ({"placed": [(0, 6), (1, 0)], "toroidal": True}, "(0, 6) and (1, 0) attack"),
        ({"placed": [(1, 2)], "blocked": [(1, 2)]}, "blocked square"),
    ],
)
def test_a_clash_is_no_solution_and_no_error(options, words):
    assert (nqueens.solve(7, **options), nqueens.count(7, **options)) == ([], 0)
    assert nqueens.find(7, **options) is None
    assert words in nqueens.obstacle(7, **options)


@pytest.mark.parametrize("call", ["solve", "solutions", "count", "find", "model"])
@pytest.mark.parametrize("option", ["placed", "blocked"])
def test_bad_squares_are_refused_at_once(call, option):
    for square in ((8, 0), (0, -1)):
        with pytest.raises(ValueError, match="off a board of size 8"):
            getattr(nqueens, call)(8, **{option: [square]})
    for squares in ((3, 1), [(1, 2, 3)], [(1.0, 2)], 5):
        with pytest.raises(TypeError, match="pairs"):
            getattr(nqueens, call)(8, **{option: squares})


@pytest.mark.parametrize("call", ["solve", "solutions", "count"])
@pytest.mark.parametrize("other", [{"placed": [(0, 0)]}, {"blocked": [(0, 0)]}, {"toroidal": True}])
def test_unique_is_refused_where_it_has_no_meaning(call, other):
    with pytest.raises(ValueError, match="unique cannot go with"):
        getattr(nqueens, call)(5, unique=True, **other)


@pytest.mark.parametrize("n", range(9))
def test_unique_gives_the_first_board_of_each_class(n):
    def images(board):
        squares = list(enumerate(board))
        for _ in range(4):
            squares = [(c, n - 1 - r) for r, c in squares]
            yield tuple(c for _, c in sorted(squares))
            yield tuple(n - 1 - c for _, c in sorted(squares))

    expected = sorted({min(images(board)) for board in every_board(n, False)})
    assert list(nqueens.solutions(n, unique=True)) == expected
    assert list(nqueens.solutions(n, unique=True, hooks=[csp.Hooks()])) == expected
    assert len(nqueens.solve(n, unique=True)) == nqueens.count(n, unique=True) == len(expected)


@needs_data
def test_published_counts():
    for row in rows_of("counts.tsv")[: 14 if csp.COMPILED else 11]:
        n = int(row["n"])
        assert nqueens.count(n, unique=True) == int(row["unique"])
        assert nqueens.count(n, toroidal=True) == int(row["toroidal"])


@needs_data
def test_published_excluded_diagonals():
    for row in rows_of("answers.tsv"):
        text = (DATA / row["file"]).read_text()
        n = int(re.search(r"\bn\s*=\s*(\d+)", text)[1])
        if n <= (14 if csp.COMPILED else 10):
            used = json.loads(text[text.index("[[") :])[: int(row["diagonals_used"])]
            squares = [(r, c) for r in range(n) for c in range(n)]
            blocked = [
                (r, c) for r, c in squares if [r + c, 1] in used or [r - c + n - 1, 0] in used
            ]
            found = nqueens.find(n, blocked=blocked)
            assert (found is not None) == (row["answer"] == "SAT"), row
            assert found is None or (is_valid(found) and keeps_to(found, [], blocked))


def test_the_construction_works_for_every_size():
    for n in range(200):
        found = nqueens.find(n)
        assert found is None if n in (2, 3) else is_valid(found), n
        for seed in (None, n):
            found = nqueens.find(n, toroidal=True, seed=seed)
            assert is_valid(found, True) if n == 0 or (n % 2 and n % 3) else found is None


def test_a_seed_gives_a_repeatable_random_board():
    boards = [nqueens.find(30, seed=seed) for seed in (1, 1, 2, 3)]
    assert boards[0] == boards[1]
    assert all(a != b for a, b in combinations(boards[1:], 2))
    assert all(map(is_valid, boards))


@pytest.mark.parametrize("turned", [False, True])
def test_a_large_board_with_a_nearly_blocked_line(turned):
    n = 3000 if csp.COMPILED else 400
    line = [(k, 7) if turned else (7, k) for k in range(n)]
    assert nqueens.find(n, blocked=line) is None
    found = nqueens.find(n, blocked=line[1:])
    assert is_valid(found)
    assert keeps_to(found, line[:1], [])


def test_boards_wider_than_a_word():
    board = tuple(nqueens.find(70, seed=1))
    placed = list(enumerate(board))[8:]
    listings = [list(nqueens.solutions(70, placed=placed, method=m)) for m in nqueens.METHODS]
    assert board in listings[0]
    assert all(each == listings[0] for each in listings)
    assert (
        nqueens.count(70, placed=placed)
        == len(nqueens.solve(70, placed=placed))
        == len(listings[0])
    )


def test_running_out_of_time_is_not_a_no():
    with pytest.raises(csp.LimitReached):
        nqueens.find(1000, seed=1, time_limit=0)


def test_ctrl_c_stops_a_repair():
    assert stops_on_ctrl_c("from problems import nqueens", "nqueens.find(3 * 10**7, seed=1)")


def test_the_model_takes_rules_and_an_objective():
    model, q = nqueens.model(8)
    model.add(q[0] != 7)
    model.maximize(q[0] - q[7])
    assert model.solve().objective == max(b[0] - b[7] for b in every_board(8, False) if b[0] != 7)


def test_find_refutes_rows_that_share_too_few_columns():
    blocked = [(row, column) for row in range(20) for column in range(19, 40)]
    assert nqueens.find(40, blocked=blocked, time_limit=30) is None
