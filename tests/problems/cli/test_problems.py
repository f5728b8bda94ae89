"""`unchoose sudoku`, `color` and `jobshop`."""

import json
import re
import sys
import time
import tomllib
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest

import csp
from problems import coloring
from problems.cli.app import run

PUZZLES = "1.....2..3.....4\n11..............\n1...............\n"
SOLVED = [[1, 2, 4, 3], [3, 4, 2, 1], [4, 3, 1, 2], [2, 1, 3, 4]]
PENTAGON = "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n"
SHOP = "2 2\n0 4 1 2\n1 4 0 2\n"


@pytest.fixture
def unchoose(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "25")

    def call(arguments, text):
        (tmp_path / "input").write_text(text)
        with warnings.catch_warnings():
            warnings.simplefilter("always")
            try:
                status = run([*arguments.split(), str(tmp_path / "input")])
            except KeyboardInterrupt:
                status = "interrupted"
        return status, *capsys.readouterr()

    return call


def test_the_version_is_the_projects(capsys):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    assert run(["--version"]) == 0
    assert capsys.readouterr().out == f"unchoose {project['project']['version']}\n"


def test_sudoku_as_json(unchoose):
    status, out, err = unchoose("sudoku --format json", PUZZLES)
    one, none, several = json.loads(out)
    assert (status, err) == (0, "")
    assert (one, none) == ({"grid": SOLVED, "unique": True}, {"grid": None, "unique": False})
    assert (several["grid"][0][0], several["unique"]) == (1, False)


def test_sudoku_as_text_can_be_read_back(unchoose):
    out = unchoose("sudoku", PUZZLES.translate(str.maketrans("1234", "ABCD")))[1]
    assert out.startswith("Puzzle 1: one solution\nA B | D C\nC D | B A\n----+----\n")
    assert "Puzzle 2: no solution\n\nPuzzle 3: several solutions" in out
    assert json.loads(unchoose("sudoku --format json", out)[1])[0]["grid"] == SOLVED


def test_color(unchoose):
    status, out, err = unchoose("color --format json", PENTAGON + "e 2 2")
    found = json.loads(out)
    assert (status, len(found.pop("assignment"))) == (0, 5)
    assert found == {"colors": 3, "optimal": True, "bound": 3}
    assert re.fullmatch("unchoose: warning: line 7: .*itself.*\n", err)
    text = "2 colours, proved optimal\ncolour 0: 1 3\ncolour 1: 2\n"
    assert unchoose("color", "p edge 3 2\ne 1 2\ne 2 3") == (0, text, "")


def test_jobshop(unchoose):
    found = json.loads(unchoose("jobshop --format json", SHOP)[1])
    assert found == {
        "makespan": 6,
        "starts": [[0, 4], [0, 4]],
        "optimal": True,
        "bound": 6,
        "machines": [[0, 1], [1, 0]],
    }
    assert unchoose("jobshop", SHOP)[1].splitlines()[:5] == [
        "makespan 6, proved optimal",
        "",
        "machine 0 |000000001111|",
        "machine 1 |111111110000|",
        "          0            6",
    ]
    assert "makespan 0" in unchoose("jobshop", "1 1\n0 0")[1]


def test_a_flexible_shop_chosen_by_name(unchoose):
    text = f"instance plain\n{SHOP}instance flex\n2 2 1.5\n1 2 1 3 2 4\n1 1 1 2\n"
    found = json.loads(unchoose("jobshop --instance flex --format json", text)[1])
    assert (found["makespan"], found["machines"], found["optimal"]) == (4, [[1], [0]], True)
    assert "at 0, on machines 1\n" in unchoose("jobshop --instance flex", text)[1]
    assert unchoose("jobshop --instance plain", text) == unchoose("jobshop", SHOP)


def test_vertices_keep_their_names(unchoose):
    text = "source,target\nWA,NT\nNT,New South Wales\n"
    assert 'colour 0: WA "New South Wales"\n' in unchoose("color", text)[1]
    assert json.loads(unchoose("color --format json", text)[1])["vertices"][:2] == ["WA", "NT"]
    assert "colour 0: 0 2\n" in unchoose("color", "0 1\n1 2")[1]


@pytest.mark.parametrize("command", ["sudoku", "queens check", "queens watch 4 --html", "color a"])
def test_no_escape_reaches_the_terminal(capsys, command):
    with warnings.catch_warnings():
        assert run([*command.split(), "absent\x1b[2J/x"]) == 2
    err = capsys.readouterr().err
    assert ("\x1b" in err, r"absent\x1b[2J" in err) == (False, True)


def test_a_terminal_gets_a_colour_for_each_job(unchoose, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = unchoose("jobshop", SHOP)[1]
    assert len(set(re.findall(r"48;5;\d+", out))) == 2
    assert "machine 0 |0       1   |" in re.sub(r"\x1b\[[\d;]*m", "", out)


@pytest.mark.parametrize(("command", "text"), [("color", PENTAGON), ("jobshop", SHOP)])
def test_a_limit_or_ctrl_c_leaves_an_unproved_answer(unchoose, monkeypatch, command, text):
    status, out, _ = unchoose(f"{command} --time-limit 0", text)
    assert (status, "not proved" in out) == (0, True)

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(csp.Model, "solve", interrupt)
    status, out, _ = unchoose(f"{command} --format json", text)
    assert (status, json.loads(out)["optimal"]) == ("interrupted", False)


@pytest.mark.parametrize(
    ("command", "text", "line"),
    [
        ("color", PENTAGON, "colours 3, bound 3, gap 0.00%"),
        ("jobshop", "2 2\n0 1 1 1\n0 2 1 2\n", "makespan 5, bound 5, gap 0.00%"),
    ],
)
def test_only_a_terminal_sees_the_bound_live(unchoose, monkeypatch, command, text, line):
    solve = csp.Model.solve

    def slowly(*arguments, **options):
        time.sleep(0.1)  # for the line to appear
        return solve(*arguments, **options)

    monkeypatch.setattr(csp.Model, "solve", slowly)
    monkeypatch.setattr("problems.cli.progress_bar.QUIET_SECONDS", 0)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    _, piped, err = unchoose(command, text)
    assert err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = unchoose(command, text)
    assert (out, line in err) == (piped, True)


def test_sudoku_claims_nothing_when_time_runs_out(unchoose):
    status, out, err = unchoose("sudoku --time-limit 0 --format json", PUZZLES)
    assert (status, json.loads(out)) == (0, [{"grid": None, "unique": None}] * 3)
    assert "3 of 3 not proved" in err


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ("sudoku", PUZZLES + "1.2", "input: line 4: 3 cells"),
        ("color", "p edge 1000000000 1", "input: line 1: the number of vertices"),
        ("jobshop", "1 1\n0 x", "input: line 2: a duration"),
        ("sudoku --time-limit -1", PUZZLES, "time limit"),
        ("color --time-limit nan", PENTAGON, "time limit"),
    ],
)
def test_bad_input_is_one_line(unchoose, arguments, text, cause):
    status, out, err = unchoose(f"{arguments} --format json", text)
    assert (status, out) == (2, "")
    assert re.fullmatch(f"unchoose: error: .*{cause}.*\n", err)


@pytest.mark.parametrize("command", ["", "queens solve", "queens watch", "playground"])
def test_help_shows_no_value_after_a_flag(capsys, command):
    assert run([*command.split(), "--help"]) == 0
    out = capsys.readouterr().out
    assert "--help" in out
    assert "bool" not in out


def test_the_time_limit_includes_reading(unchoose, monkeypatch):
    now, read = [0.0], coloring.read
    monkeypatch.setattr("problems.deadline.time", SimpleNamespace(monotonic=lambda: now[-1]))
    monkeypatch.setattr(coloring, "read", lambda file: now.append(100.0) or read(file))
    assert "not proved" in unchoose("color --time-limit 99", PENTAGON)[1]
