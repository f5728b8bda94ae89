"""`queens find`, `sample`, `estimate` and `check`, and the options that set up a puzzle."""

import json
import sys
from xml.etree import ElementTree

import pytest

from problems import nqueens
from problems.cli import app


@pytest.fixture
def queens(capsys, monkeypatch, tmp_path):
    """Runs a command, in which FILE holds `text`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(app.warnings, "showwarning", app.warnings.showwarning)
    monkeypatch.setattr(sys, "stdin", None)

    def run(arguments, text=""):
        (tmp_path / "FILE").write_text(text)
        return app.run(["queens", *arguments.split()]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("output", ["text", "json", "svg"])
@pytest.mark.parametrize(
    ("command", "boards", "n"),
    [
        ("solve 6", 4, 6),
        ("solve 5 --unique", 2, 5),
        ("find 8", 1, 8),
        ("find 60 --seed 1", 1, 60),
        ("sample 8 3 --seed 1", 3, 8),
    ],
)
def test_what_is_printed_can_be_checked(queens, command, boards, n, output):
    printed = queens(f"{command} --format {output}")[1]
    status, out, err = queens("check FILE", printed)
    assert (status, out.count(f" {n} queens\n"), err) == (0, boards, "")
    if output == "svg":
        assert len(ElementTree.fromstring(printed)) == boards


def test_one_invalid_board_is_status_1(queens):
    status, out, _ = queens("check FILE", "1 3 0 2\n0 1 3 2\n")
    assert status == 1
    assert out.startswith("board 1: valid: 4 queens\nboard 2: invalid: the queens on (0, 0) and")
    assert queens("check FILE --toroidal", "1 3 0 2")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "text", "number"),
    [
        ("8 --place 3,1 --place 4,3", "", 2),
        ("--from FILE", "b5 d4", 2),
        ("--from FILE --base 1 --place 4,3", ". . . 2 . . . .", 2),
        ("--from FILE", ".x..\n....\n....\n....", 1),
        ("4 --block 0,1", "", 1),
        ("5 --toroidal", "", 10),
        ("6 --unique", "", 1),
    ],
)
def test_the_options_reach_count_and_solve(queens, arguments, text, number):
    assert queens(f"count {arguments}", text)[:2] == (0, f"{number}\n")
    assert len(json.loads(queens(f"solve {arguments} --format json", text)[1])) == number


def test_find_keeps_to_the_options(queens):
    assert queens("find 4 --block 0,1") == (0, "..Q.\nQ...\n...Q\n.Q..\n", "")
    assert queens("find 4 --place 0,2 --format json")[1] == "[2, 0, 3, 1]\n"
    assert queens("find 4 --toroidal") == (0, "", "unchoose: note: there is no such board\n")


@pytest.mark.parametrize(
    ("command", "out"), [("solve", ""), ("count", "0\n"), ("find --format json", "null\n")]
)
def test_a_clash_is_named_and_is_no_error(queens, command, out):
    status, printed, err = queens(f"{command} 8 --place 0,0 --place 2,2")
    assert (status, printed) == (0, out)
    assert "(0, 0) and (2, 2) attack each other" in err


def test_running_out_of_time_is_not_taken_for_no_board(queens):
    status, out, err = queens("find 1000 --seed 1 --time-limit 0 --format json")
    assert (status, out) == (3, "")
    assert "time ran out" in err


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ("check FILE", "1 2 1", "FILE: line 1: it is ambiguous"),
        ("check FILE --size 8", "1 3 0 2", "size 4, not 8"),
        ("count --from FILE", "1 3 0 2\n2 0 3 1", "holds 2"),
        ("count 8 --place 8,0", "", "off a board"),
        ("count 8 --block b4", "", "--block takes a row and a column"),
        ("count 8 --base 1", "", "--base is for"),
        ("solve 8 --unique --place 0,0 --format json", "", "unique cannot"),
        ("find 8 --unique", "", "only one"),
    ],
)
def test_bad_input_names_the_cause(queens, arguments, text, cause):
    status, out, err = queens(arguments, text)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.filterwarnings("ignore:counting in plain Python")
def test_sample_prints_the_boards_of_the_library(queens):
    status, out, _ = queens("sample 8 3 --seed 4 --place 0,2 --block 1,5 --format json")
    boards = nqueens.sample(8, 3, seed=4, placed=[(0, 2)], blocked=[(1, 5)])
    assert (status, json.loads(out)) == (0, [list(board) for board in boards])
    assert queens("sample 3 --format json")[:2] == (0, "[]\n")
    assert "there is no such board" in queens("sample 3")[2]
    assert queens("sample 19")[0] == queens("sample 8 -1")[0] == 2


def test_a_large_sample_is_lines_of_columns(queens):
    board = " ".join(map(str, nqueens.find(60)))
    assert queens("sample 60 2 --from FILE", board) == (0, f"{board}\n" * 2, "")


def test_estimate_says_how_to_repeat_it(queens):
    status, out, _ = queens("estimate 14 --time-limit 0.01")
    assert queens(f"estimate 14 {out.rpartition(':')[2]}")[:2] == (status, out)
    out = queens("estimate 14 --seed 1 --draws 5 --block 0,0 --format json")[1]
    assert json.loads(out) == vars(nqueens.estimate(14, seed=1, draws=5, blocked=[(0, 0)]))
    assert queens("estimate 8 --place 3,1 --place 4,3") == (0, "exactly 2\n", "")


def test_an_estimate_that_found_no_board_is_status_3(queens):
    assert queens("estimate 14 --draws 0")[0] == 3
    assert queens("estimate 3") == (0, "exactly 0\n", "")
