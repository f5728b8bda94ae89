"""`unchoose queens`, run as a user runs it: in a new process, into a pipe or a terminal."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import csp
from problems import nqueens

ROOT = Path(__file__).parents[3]
FOUR = ".Q..\n...Q\nQ...\n..Q.\n\n..Q.\nQ...\n...Q\n.Q..\n"
ENVIRONMENT = {
    **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
    "UNCHOOSE_INTERPRETED": "0" if csp.COMPILED else "1",
    "PYTHONWARNINGS": "ignore:counting in plain Python",
    "LC_ALL": "C.UTF-8",
    "TERM": "xterm-256color",
    "COLUMNS": "100",
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")


def accept_ctrl_c():
    """A test run that a script put in the background would pass on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def started(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    with subprocess.Popen(
        [sys.executable, "-m", "problems.cli", "queens", *arguments.split()],
        cwd=ROOT,
        env=ENVIRONMENT | variables,
        stdout=stdout,
        stderr=stderr,
        text=True,
        preexec_fn=accept_ctrl_c if os.name == "posix" else None,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def piped(arguments, **options):
    with started(arguments, **options) as process:
        out, err = process.communicate(timeout=60)
        return process.returncode, out, err


def on_terminal(arguments, interrupt_at=None, **variables):
    """The status and all that was shown. Ctrl-C is sent once `interrupt_at` matches."""
    screen, terminal = os.openpty()
    shown = b""
    give_up = time.monotonic() + 60
    with started(arguments, terminal, terminal, **variables) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux reports that the other side has closed
            while True:
                assert select.select([screen], [], [], 60)[0], shown
                assert time.monotonic() < give_up, shown
                if not (chunk := os.read(screen, 4096)):
                    break
                shown += chunk
                if interrupt_at and re.search(interrupt_at, shown):
                    process.send_signal(signal.SIGINT)
                    interrupt_at = None
        os.close(screen)
        return process.wait(timeout=60), shown.decode().replace("\r\n", "\n")


def test_a_pipe_gets_plain_rows():
    assert piped("solve 4") == (0, FOUR, "")


@pytest.mark.parametrize("n", [0, 3, 6])
def test_json_is_what_solve_returns(n):
    status, out, err = piped(f"solve {n} --format json --method sets")
    assert (status, json.loads(out), err) == (0, nqueens.solve(n), "")


@pytest.mark.parametrize(("limit", "boards"), [(0, 0), (10**30, 2)])
def test_extreme_limits(limit, boards):
    assert len(json.loads(piped(f"solve 4 --format json --limit {limit}")[1])) == boards


def test_boards_too_many_to_list_are_streamed():
    boards = json.loads(piped("solve 17 --limit 2 --format json")[1])
    assert [len(board) for board in boards] == [17, 17]


def test_count_prints_the_bare_number():
    assert piped("count 8 --workers 2") == (0, "92\n", "")


def test_help_names_every_method():
    status, out, _ = piped("solve --help", PYTHONIOENCODING="ascii")
    assert status == 0
    assert all(method in out for method in nqueens.METHODS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve -1", "at least 0, not -1"),
        ("count -12", "at least 0, not -12"),
        ("solve 2.5", "integer"),
        ("solve", "Missing argument"),
        ("solve --limt 3 8", "--limt"),
        ("solve 8 --limit -1", "--limit"),
        ("solve 8 --format json --method magic", "'magic'"),
        ("solve 99999999999999999999", "at most 1000"),
        ("count 33", "at most 32"),
        ("count 8 --workers 0", "workers"),
        ("juggle 8", "juggle"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(arguments, cause):
    status, out, err = piped(arguments)
    assert (status, out) == (2, "")
    assert re.fullmatch(f"unchoose: error: .*{cause}.*\n", err)


@posix
@pytest.mark.parametrize("arguments", ["solve 14", "count 4"])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert piped(arguments, stdout=pipe) == (141, None, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full:
        status, _, err = piped("solve 4", stdout=full)
    assert status == 1
    assert re.fullmatch("unchoose: error: .*No space.*\n", err)


@posix
def test_ctrl_c_stops_a_listing_that_nobody_reads():
    with started("solve 15") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(timeout=60), process.stderr.read()) == (130, "")


@posix
def test_a_terminal_gets_chequered_boards():
    status, shown = on_terminal("solve 4")
    assert status == 0
    assert len(set(re.findall(r"48;5;\d+", shown))) == 2  # background colours
    rows = [row for row in re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines() if "♛" in row]
    assert [row.index("♛") // 3 for row in rows] == [1, 3, 0, 2, 2, 0, 3, 1]


@posix
@pytest.mark.parametrize("ascii_only", [{"LC_ALL": "C"}, {"PYTHONIOENCODING": "ascii"}])
def test_a_narrow_ascii_terminal_without_colours(ascii_only):
    shown = on_terminal("solve 4 --limit 1", NO_COLOR="1", COLUMNS="7", **ascii_only)
    assert shown == (0, "Board 1\n.Q..\n...Q\nQ...\n..Q.\n\n1 board\n")


@posix
def test_a_short_count_shows_no_bar():
    assert on_terminal("count 4") == (0, "2\n")


@posix
def test_a_long_count_shows_a_bar_and_ctrl_c_restores_the_cursor():
    status, shown = on_terminal("count 24 --workers 1", rb"24 queens.*%.*left", LC_ALL="C")
    assert status == 130
    assert shown.isascii()
    assert "Traceback" not in shown
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l")


def test_watch_prints_the_log_into_a_pipe():
    status, out, _ = piped("watch 4")
    words = [line.lstrip("| ").split()[0] for line in out.splitlines()]
    counts = [words.count(word) for word in ("choose", "un-choose", "explore", "solution")]
    assert (status, counts) == (0, [60, 60, 16, 2])


def test_watch_exports_the_tree_and_the_trace():
    tree = piped("watch 4 --mermaid --method bitmask")[1]
    assert [tree.count(mark) for mark in ("-->", ":::solution", ":::dead")] == [16, 2, 4]
    assert len(piped("watch 4 --jsonl")[1].splitlines()) == 1 + 3 * 60 + 2


def test_watch_writes_a_page(tmp_path):
    assert piped(f"watch 4 --html {tmp_path / 'four.html'}")[:2] == (0, "")
    assert (tmp_path / "four.html").read_text("utf-8") == nqueens.replay(4).html


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-1", "at least 0"),
        ("65", "at most 64"),
        ("4 --method magic", "magic"),
        ("4 --mermaid --jsonl", "only one"),
        ("4 --html no/such/folder.html", "cannot write"),
    ],
)
def test_watch_names_bad_input(arguments, cause):
    status, out, err = piped(f"watch {arguments}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@posix
@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("sets", "row 0 attacks it along a diagonal"),
        ("global", "no square"),
        ("global --learn", "Learn for the future: not ("),
    ],
)
def test_watch_plays_on_a_terminal(method, words):
    status, shown = on_terminal(f"watch 4 --delay 0 --method {method}")
    assert status == 0
    assert words in shown
    assert "Lift the queen" in shown
    assert "solutions so far: 2" in shown
