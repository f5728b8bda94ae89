"""Sudoku: the model against the rules and known answers, and the reader."""

from itertools import combinations, product
from string import ascii_uppercase

import pytest

import csp
from problems import sudoku
from problems.files import FileError
from tests.support.known import known

BOXES = {4: (2, 2), 6: (2, 3), 9: (3, 3), 12: (3, 4), 16: (4, 4), 25: (5, 5)}
SMALL = [[1, 0, 0, 0], [0, 0, 2, 0], [0, 3, 0, 0], [0, 0, 0, 4]]


def patterned(size, blank_every=3):
    height, width = BOXES[size]
    return [
        [
            (r % height * width + r // height + c) % size + 1 if (r + c) % blank_every else 0
            for c in range(size)
        ]
        for r in range(size)
    ]


def written(puzzle, symbols, between="", after="\n"):
    return after.join(between.join(symbols[value] for value in row) for row in puzzle)


def check(puzzle, grid):
    size = len(puzzle)
    height, width = BOXES[size]
    cells = list(product(range(size), repeat=2))
    assert all(1 <= grid[r][c] <= size and puzzle[r][c] in (0, grid[r][c]) for r, c in cells)
    for (r, c), (s, d) in combinations(cells, 2):
        if r == s or c == d or (r // height, c // width) == (s // height, d // width):
            assert grid[r][c] != grid[s][d]


@pytest.mark.parametrize("size", BOXES)
def test_every_size_is_solved(size):
    puzzle = patterned(size, blank_every=7)
    check(puzzle, sudoku.solve(puzzle).grid)


def test_the_model_has_the_288_grids_of_size_4():
    assert sudoku.model([[0] * 4] * 4)[0].count() == 288


def test_one_several_none_and_unknown():
    assert sudoku.solve(SMALL) == ([[1, 2, 4, 3], [3, 4, 2, 1], [4, 3, 1, 2], [2, 1, 3, 4]], True)
    assert sudoku.solve([[0] * 4] * 4).unique is False
    assert sudoku.solve([[1, 1, 0, 0], *SMALL[1:]]) == (None, False)
    assert sudoku.solve([[0] * 9] * 9, time_limit=0) == (None, None)


@pytest.mark.parametrize("puzzle", [[], [[0] * 5] * 5, [[0] * 3] * 4, [[5] * 4] * 4, ["1234"] * 4])
def test_what_is_no_puzzle(puzzle):
    with pytest.raises(ValueError, match="row"):
        sudoku.solve(puzzle)


def test_known_answers():
    rows = known("sudoku")
    puzzles = {path: sudoku.read(path) for path in {row["path"] for row in rows}}
    for row in rows if csp.COMPILED else rows[100::5]:
        puzzle = puzzles[row["path"]][int(row["line"]) - 1].rows
        grid, unique = sudoku.solve(puzzle)
        assert (grid is None, unique) == (row["solutions"] == "0", row["solutions"] == "1")
        if grid:
            check(puzzle, grid)


@pytest.mark.parametrize(
    "text",
    [
        "1.....2..3.....4",
        "1000 0020 0300 0004  # easy",
        "Grid 01\n1___\n__2_\n\n_3__\n___4",
        "SUDOKU\n+-----+-----+\n| 1 . | . . |\n| . . | 2 . |\n+-----+-----+\n|. 3|. .|\n|..|.4|",
        "┌──┬──┐\n│1·│··│\n│··│2·│\n├──┼──┤\n│·3│··│\n│··│·4│\n└──┴──┘",
        ".--.--.\n|1.|..|\n|..|2.|\n:--+--:\n|.3|..|\n|..|.4|\n'--'--'",
        "1,,,\n,,2,\n,3,,\n,,,4",
        "1\t\t\t\n\t\t2\t\n\t3\t\t\n\t\t\t4",
        '"1";"0";"0";"0";\n0;0;2.0;0;\n;;;;\n0;03;0;0;\n0;0;0;4;',
        "[[1, 0, 0, 0],\n [0, 0, 2, 0],\n [0, 3, 0, 0],\n [0, 0, 0, 4]]",
        "a...\n..b.\n.c..\n...d",
    ],
)
@pytest.mark.parametrize("copies", [1, 3])
def test_ways_to_write_a_puzzle(text, copies):
    assert [each.rows for each in sudoku.parse(f"{text}\n" * copies)] == [SMALL] * copies


@pytest.mark.parametrize("after", ["\n", ""])
@pytest.mark.parametrize("size", [6, 9, 12, 16, 25])
def test_numbers_and_letters(size, after):
    puzzle = patterned(size)
    numbers = [str(k) for k in range(size + 1)]
    for symbols, between in [
        (numbers, " "),
        ("." + ascii_uppercase, ""),
        ("0123456789" + ascii_uppercase, ""),
    ]:
        text = written(puzzle, symbols, between, after or between)
        assert sudoku.parse(text) == [(puzzle, list(symbols[1 : size + 1]))]


def test_zero_is_a_symbol_among_hexadecimal_digits():
    text = written(patterned(16, 7), ".123456789ABCDEF0")
    assert sudoku.parse(text) == [(patterned(16, 7), list("123456789ABCDEF0"))]


def test_what_stands_beside_a_whole_puzzle_is_ignored():
    line = written(patterned(9), "0123456789", after="")
    text = f"id,puzzle,solution\n17,{line},{'1' * 81}\n{line} hard"
    assert [each.rows for each in sudoku.parse(text)] == [patterned(9)] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Only a title", "no puzzle"),
        ("." * 81 + "\n" + "." * 80, "line 2: 80 cells"),
        ("." * 81 + "\nabc" + "1" * 78, "line 2: 'A' is neither"),
        ("1...\n..5.\n.3..\n...4", "line 2: '5' is neither one of 1 2 3 4"),
        ("1...\n..2.\n.3....\n...4", "line 3: 6 cells, but line 1 has 4"),
        ("1...\n..2.\n.3..\n\n1...\n..2.\n.3..\n...4\n....", "line 1: .* ends after row 3"),
        ("1.....2..3.....4\n" * 16, "line 1: .*one 16x16 puzzle or sixteen 4x4"),
        ("100" + "." * 253, "line 1: 0 may be a blank or a symbol"),
        ("1.|..|..\n" * 6, "line 1: .*3 wide and 2 tall"),
        ("\n" + "1" * 20_000, "line 2: longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_and_ambiguous_files(text, cause):
    with pytest.raises(FileError, match=cause):
        sudoku.parse(text)
