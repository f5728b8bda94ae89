"""Reading, checking and drawing boards."""

import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from problems import nqueens
from problems.files import FileError

FOUR = (4, [(0, 1), (1, 3), (2, 0), (3, 2)], [])
ROWS = [".Q..", "...Q", "Q...", "..Q."]
MATRIX = np.eye(4, dtype=int)[[1, 3, 0, 2]]
GRID = "\n".join(ROWS)


def parsed(text, **options):
    return [(n, sorted(placed), blocked) for n, placed, blocked in nqueens.parse(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        GRID.replace("\n", "\n\n"),
        "# mine\n . q . .\n . . . q\n q . . . # first\n . . q .\n",
        "Board 1\n · ♛ · ·\n · · · ♛\n ♛ · · ·\n · · ♛ ·\n\n1 board\n",
        "4 . Q . .\n3 . . . Q\n2 Q . . .\n1 . . Q .\n  a b c d",
        "+-+-+-+-+\n| |Q| | |\n| | | |Q|\n+-+-+-+-+\n|Q| | | |\n| | |Q| |",
        ",Q,,\n,,,Q\nQ,,,\n,,Q,",
        "0100\n0001\n1000\n0010",
        json.dumps([ROWS]),
        json.dumps(ROWS, indent=2),
        str([list(row) for row in ROWS]),
        str(MATRIX),
        str(MATRIX * 1.0),
        repr(MATRIX.astype(np.float32)),
        str(MATRIX == 1),
        "\n".join(" ".join(f"{x:.18e}" for x in row) for row in MATRIX),
        "0.0,1.0,0.0,0.0\n0.0,0.0,0.0,1.0\n1.0,0.0,0.0,0.0\n0.0,0.0,1.0,0.0",
        "array([1, 3, 0, 2])",
        "(0, 1) (1, 3) (2, 0) (3, 2)",
        "[(4, 3), (1, 2), (2, 4), (3, 1)]",
        "{(0, 1), (1, 3), (2, 0), (3, 2)}",
        "row,column\n0,1\n1,3\n2,0\n3,2",
        "column,row\n1,0\n\n3,1\n0,2\n,\n2,3",
        "q = [2, 4, 1, 3];\r----------\r",
        json.dumps(FOUR[1], indent=2),
        "n = 4;\nq = [2, 4, 1, 3];\n----------\n==========",
        "q = array1d(1..4, [2, 4, 1, 3]);\n----------",
        "q = [0: 1, 1: 3, 2: 0, 3: 2];\n% time elapsed: 0.1 s\n----------",
        '{\n  "q" : [2, 4, 1, 3]\n}\n----------',
        "b = \n[| 0, 1, 0, 0\n | 0, 0, 0, 1\n | true, false, false, false\n | 0, 0, 1, 0\n |];",
        "b = \n[| 0: 1: 2: 3:\n | 0: 0,1,0,0\n | 1: 0,0,0,1\n | 2: 1,0,0,0\n | 3: 0,0,1,0\n |];",
        f"b = array2d(1..4, 1..4, {MATRIX.ravel().tolist()});",
        f"{GRID}\n----------\n==========",
        "[1, 3, 0, 2]",
        "columns = (1, 3,\n 0, 2)",
        "2 4 1 3",
        "2413",
        "sep=,\nMy board,,,\n,,,\n1,3,0,2\n,,,",
        "column\n1\n3\n0\n2\n",
        "b4 d3 a2 c1",
        "Qb4, QD3,\nA2, c1",
        '["b4", "d3", "a2", "c1"]',
        "1Q2/3q/Q3/2Q1 w - - 0 1",
        nqueens.svg(ROWS),
    ],
)
def test_every_form_gives_the_same_board(text):
    assert parsed(text) == [FOUR]
    assert parsed(f"{text}\n\n{text}") == [FOUR, FOUR]


@pytest.mark.parametrize("text", [GRID, "1 3 0 2", "b4 d3 a2 c1", "1Q2/3Q/Q3/2Q1"])
def test_boards_need_no_empty_line_between_them(text):
    assert parsed(f"{text}\n{text}") == [FOUR, FOUR]


@pytest.mark.parametrize(
    ("text", "options", "board"),
    [
        ("# . q\n. X .\n###", {}, (3, [(0, 2)], [(0, 0), (1, 1), (2, 0), (2, 1), (2, 2)])),
        ("b4 d5", {}, (8, [(3, 3), (4, 1)], [])),
        ("b4 d5", {"n": 5}, (5, [(0, 3), (1, 1)], [])),
        ("a1", {"partial": True}, (8, [(7, 0)], [])),
        (". 2 . .", {"base": 1}, (4, [(1, 1)], [])),
        ("[null, 2, -1, null]", {"base": 0}, (4, [(1, 2)], [])),
        (",Q,\n,,\n,,", {}, (3, [(0, 1)], [])),
        ("(0, 1) (2, 2)", {"n": 5}, (5, [(0, 1), (2, 2)], [])),
        ("Q---------" + "\n----------" * 9, {}, (10, [(0, 0)], [])),
        ("[[]]", {}, (0, [], [])),
    ],
)
def test_partial_boards(text, options, board):
    assert parsed(text, **options) == [board]
    assert parsed(nqueens.svg(nqueens.parse(text, **options)[0])) == [board]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no board; .*pairs.*MiniZinc"),
        ("=====UNSATISFIABLE=====", "no board"),
        ("(1, 2) (3, 5)", "ambiguous .*pairs.*--base"),
        ("(0, 2) (0, 2) (1, 1)", "twice"),
        ("null", "no board"),
        ("\n1 3 1 2", "line 2: .*ambiguous.*0-based or 1-based.*--base"),
        ("1,3,,2", "line 1: .*empty field"),
        ("NaN,3,0,2\n2,0,3,1", "line 1: .*not 'NaN'"),
        ("0 4 1 2", "both 0 and 4"),
        ("1\n3\n9\n2", "line 3: .*not '9'"),
        ("1 3 0 2\n1 3 o 2", "line 2: .*not 'o'"),
        (".Q..\n...Q\nQ..\n..Q.", "line 3: this row has 3 squares"),
        (".Q..\n..KQ\nQ...\n..Q.", "line 2: 'K' is not a queen"),
        ('[[".Q..", "...Q",', "line 1: .*cut short"),
        ("b4 d", "'d' is not a chess square"),
        ("b4 b4", "twice"),
        ("b4 j9", "j9 is off a board of size 8; give the size"),
        ("1K2/3Q/Q3/2Q1", "'K', which is not a queen"),
        ("1Q2/3Q/Q2/2Q1", "'Q2' has 3 squares"),
    ],
)
def test_a_broken_text_gets_its_line_and_cause(text, message):
    with pytest.raises(FileError, match=message):
        nqueens.parse(text)


@pytest.mark.parametrize("line", ["Board [1,3,0,2]", "Second 2413", "Then .Q..", "Or else 1Q2/3Q"])
def test_no_board_is_lost_in_silence(line):
    with pytest.warns(UserWarning, match="line 2: .* looks like data"):
        assert parsed(f"1 3 0 2\n{line}") == [FOUR]


@given(st.text("Qq.x#01238ab/[](),\"' \n|-:", max_size=30))
def test_any_text_gives_boards_or_a_file_error(text):
    try:
        boards = nqueens.parse(text)
    except FileError:
        return
    assert all(0 <= i < n for n, *lists in boards for each in lists for s in each for i in s)


@pytest.mark.parametrize(
    "board", [(1, 3, 0, 2), np.array([1, 3, 0, 2], np.uint8), ROWS, GRID, MATRIX, MATRIX == 1]
)
def test_check_takes_every_form(board):
    assert str(nqueens.check(board)) == "valid: 4 queens"
    assert not nqueens.check(board, toroidal=True)


@given(st.integers(0, 6).flatmap(lambda n: st.permutations(range(n))), st.booleans())
def test_check_agrees_with_comparing_all_pairs(columns, toroidal):
    n = len(columns)
    attacks = [
        ((r, c), (s, d))
        for (r, c), (s, d) in combinations(enumerate(columns), 2)
        if abs(c - d) == s - r or (toroidal and abs(c - d) == n - (s - r))
    ]
    verdict = nqueens.check(columns, toroidal=toroidal)
    assert bool(verdict) == (not attacks)
    assert verdict.pair in (attacks or [None])


def test_a_verdict_names_the_faults():
    assert str(nqueens.check([1, None, 0, 2])) == "invalid: 1 of 4 queens is missing"
    assert str(nqueens.check(["QQ", ".."])).endswith("(0, 0) and (0, 1) attack each other on a row")
    assert nqueens.check([0, 0]).pair == ((0, 0), (1, 0))


@pytest.mark.parametrize(
    ("board", "error"),
    [
        (None, TypeError),
        ({0: 0}, TypeError),
        ([0.5], TypeError),
        ([2, 4, 1, 3], ValueError),
        (["Q.", "."], ValueError),
        ([(0, 1), (1, 3)], ValueError),
    ],
)
def test_what_is_no_board_is_refused(board, error):
    with pytest.raises(error):
        nqueens.check(board)


def test_a_list_of_pairs_is_one_board():
    four, other = [(0, 1), (1, 3), (2, 0), (3, 2)], [(0, 2), (1, 0), (2, 3), (3, 1)]
    five = [(0, 0), (1, 2), (2, 4), (3, 1), (4, 3)]
    for text in (f"{four}\n{five}", str([four, five]), f"{str(four)[1:-1]}\n{str(five)[1:-1]}"):
        assert parsed(text) == [(4, four, []), (5, five, [])]
    assert parsed(str(four + other)) == [(4, sorted(four + other), [])]  # not two solutions
    assert parsed("(0, 1) (1, 3)\n(2, 0) (3, 2)") == [(4, four, [])]


def test_what_numpy_leaves_in_a_list():
    assert parsed(str(np.where(MATRIX, 1.0, -0.0))) == [FOUR]
    assert parsed("[np.int64(1), np.int64(3), np.int64(0), np.int64(2)]") == [FOUR]


def test_a_matrix_beside_a_list_of_columns():
    matrix, columns = f"b = {MATRIX.tolist()};", "q = [2, 4, 1, 3];"
    assert parsed(f"{matrix}\n{columns}\n{matrix}") == [FOUR] * 3


@pytest.mark.parametrize(
    "symbols", ["X-", "x.", "#_", "X0", "*.", "OX", "QO", "0.", "1o", "1.", "+-", "TF", "#o"]
)
@pytest.mark.parametrize("between", ["", " "])
def test_a_board_drawn_with_any_two_symbols(symbols, between):
    def drawn(rows):
        return [between.join(row.translate(str.maketrans("Q.", symbols))) for row in rows]

    assert nqueens.check(drawn(ROWS))
    assert nqueens.check("\n".join(drawn(ROWS)))
    clash = drawn(["Q...", "...Q", "Q...", "..Q."])
    assert nqueens.check("\n".join(clash)).pair == ((0, 0), (2, 0))


@pytest.mark.parametrize("board", [GRID, "2 4 1 3", "2413", "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0"])
@pytest.mark.parametrize("form", ["No.1\n{0}\nNo. 2\n{0}", "{0}\n{0}\n2", "{0}\n\n{0}\n\n2\n"])
@pytest.mark.filterwarnings("error")
def test_boards_that_are_numbered_or_counted(board, form):
    assert parsed(form.format(board)) == [FOUR, FOUR]


def test_a_count_that_differs_and_labels_that_look_like_comments():
    with pytest.warns(UserWarning, match="line 3: 92 is skipped as a count"):
        assert parsed("#1: 2 4 1 3\nNo.2: 2 4 1 3\n92") == [FOUR, FOUR]
