"""Sudoku: the model against the rules and known answers, and the reader."""

import json
from itertools import combinations, product
from string import ascii_uppercase

import numpy as np
import pandas as pd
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
        "1xxx\nxx2x\nx3xx\nxxx4",
        "1-|--\n--|2-\n--+--\n-3|--\n--|-4",
        "1 * * *\n? ? 2 ?\nX 3 X X\n- - - 4",
        "1,,,,\n,,2,,\n,3,,,\n,,,4,",
        "Mine,,,,\n,,,,\n,0,1,2,3\n0,1,0,0,0\n\n1,0,0,2,0\n,,,,\n2,0,3,0,0\n3,0,0,0,4",
        "c1,c2,c3,c4\n1,,,\n,,2,\n,3,,\n,,,4",
        json.dumps(SMALL, indent=2),
        json.dumps({"id": 7, "puzzle": SMALL, "solution": [[1] * 4] * 4}, indent=2),
        json.dumps([[clue or None for clue in row] for row in SMALL]),
        json.dumps(["1...", "..2.", ".3..", "...4"], indent=1),
        f"board = {[[str(clue or '.') for clue in row] for row in SMALL]}",
        str(np.array(SMALL, float)),
    ],
)
@pytest.mark.parametrize("copies", [1, 3])
def test_ways_to_write_a_puzzle(text, copies):
    assert [each.rows for each in sudoku.parse(f"{text}\n" * copies)] == [SMALL] * copies


@pytest.mark.parametrize("empty", [None, 0, 4, 8])
@pytest.mark.filterwarnings("error")
def test_tables_with_labels_padding_and_a_row_without_a_clue(empty):
    puzzle = [[0] * 9 if r == empty else row for r, row in enumerate(patterned(9))]
    full, sparse = pd.DataFrame(puzzle), pd.DataFrame(puzzle).replace(0, np.nan)
    texts = [str(full), str(sparse), written(puzzle, "-123456789"), written(puzzle, "x123456789")]
    for frame, sep, index, header in product([full, sparse], ",\t", [0, 1], [0, 1]):
        if header or not index:
            texts.append(frame.to_csv(sep=sep, index=bool(index), header=bool(header)).strip("\n"))
    texts.append(written(puzzle, ["", *"123456789"], ",", ",\n") + ",")
    for text in texts:
        assert [each.rows for each in sudoku.parse(text)] == [puzzle], text
        assert [each.rows for each in sudoku.parse(f"{text}\n\n{text}")] == [puzzle] * 2, text


def test_an_empty_row_between_grids_is_no_row_of_theirs():
    text = "1,,,\n,,,\n,3,,\n,,,4\n,,,\n1,,,\n,,2,\n,3,,\n,,,4"
    assert [each.rows for each in sudoku.parse(text)] == [[SMALL[0], [0] * 4, *SMALL[2:]], SMALL]


def test_no_puzzle_is_lost_in_silence():
    first, second = (written(patterned(9), symbols) for symbols in (".123456789", "x123456789"))
    assert len(sudoku.parse(f"{first}\n\n53xx7xxxx\n{second[10:]}")) == 2
    with pytest.warns(UserWarning, match="line 10: '53abc7..z' looks like data"):
        assert len(sudoku.parse(f"{first}\n53abc7..z")) == 1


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
        ("Only a title", "no puzzle; .*CSV.*JSON"),
        ("1,,,,,,,,\n" * 8, "line 1: .*9 columns .* ends after row 8"),
        ("1ooo\nooo2\no3oo\nooo4", "line 1: 'O' is neither"),
        (
            ",,,\n1,,,\n,,2,\n,3,,4\n,,,",
            "line 1: empty rows or columns may be in the grid or around",
        ),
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


def test_what_stands_beside_puzzles_on_a_line():
    line = written(patterned(9), "x123456789").replace("\n", "")
    assert len(sudoku.parse(f"2\n{line}\n{line}")) == 2
    assert len(sudoku.parse(json.dumps({"puzzle": line, "solved": "1" * 81}))) == 1
    with pytest.raises(FileError, match="162 cells"):  # not one puzzle, with the other dropped
        sudoku.parse(f"{line} {line}")


@pytest.mark.parametrize(
    "form",
    [
        "{line}:1:{solution}\n{line}:0",
        "#1 {line}\n#2,{line} #3",
        "No.1\n{grid}\nNo. 2:\n{grid}",
        "{line}\n{line}\n2",
        "{grid}\n\n{grid}\n\n2\n",
    ],
)
@pytest.mark.filterwarnings("error")
def test_puzzles_that_are_numbered_or_counted(form):
    grid = written(patterned(9), ".123456789")
    text = form.format(grid=grid, line=grid.replace("\n", ""), solution="1" * 81)
    assert [each.rows for each in sudoku.parse(text)] == [patterned(9)] * 2


def test_a_small_puzzle_may_stand_beside_its_solution():
    puzzle = "1.....2..3.....4"
    assert sudoku.parse(f"{puzzle}:1:1243342143122134") == sudoku.parse(puzzle)
