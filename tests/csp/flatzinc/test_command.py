"""The flags, status lines, signals and exit statuses of `fzn-unchoose`."""

import json
import re
import signal
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest

from tests.support.flatzinc import COMMAND, COMPLETE, ENVIRONMENT, SEPARATOR, UNKNOWN, solutions

THREE = "var 1..3: x :: output_var; solve :: int_search([x], input_order, indomain_min, complete) "


def endless(goal, easy_answer=True):
    """With x = 0 all is easy. With x = 1 there is no solution, and no proof of that in time."""
    pigeons = [f"p{i}" for i in range(30)]
    text = (
        f"var {int(not easy_answer)}..1: x :: output_var; var bool: b; constraint bool2int(b, x);"
    )
    text += "".join(f"var 1..29: {p} :: var_is_introduced;" for p in pigeons)
    text += "".join(f"constraint int_ne_imp({p}, {q}, b);" for p, q in combinations(pigeons, 2))
    return f"{text} solve :: int_search([x], input_order, indomain_min, complete) {goal};"


def run(*arguments, text=""):
    return subprocess.run(
        [*COMMAND, *arguments],
        input=text,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=60,
    )


@pytest.fixture
def start(tmp_path):
    started = []

    def start(text, *flags):
        (tmp_path / "m.fzn").write_text(text)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*COMMAND, *flags, "-t", "60000", tmp_path / "m.fzn"]
        started.append(subprocess.Popen(command, env=ENVIRONMENT, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize(
    ("goal", "flags", "values", "is_complete"),
    [
        ("satisfy", [], [1], False),
        ("satisfy", ["-i"], [1], False),
        ("satisfy", ["-a"], [1, 2, 3], True),
        ("satisfy", ["-n", "2"], [1, 2], False),
        ("satisfy", ["-a", "-n", "2"], [1, 2], False),
        ("satisfy", ["-n", "4"], [1, 2, 3], True),
        ("maximize x", [], [3], True),
        ("maximize x", ["-a"], [1, 2, 3], True),
        ("maximize x", ["-i", "-p", "1", "--learn=auto"], [1, 2, 3], True),
        ("minimize 5", ["-a"], [1], True),
    ],
)
def test_the_flags_say_what_is_printed(goal, flags, values, is_complete, solver):
    expected = "".join(f"x = {x};\n{SEPARATOR}\n" for x in values) + f"{COMPLETE}\n" * is_complete
    assert solver.output(f"{THREE}{goal};", *flags) == expected


def test_a_seed_makes_a_run_repeatable(solver):
    text = "var 1..1000: x :: output_var; solve satisfy;"
    outputs = [solver.output(text, "-r", seed) for seed in ("1", "1", "-2", str(2**64))]
    assert outputs[0] == outputs[1]
    assert len(set(outputs)) == 3


def test_statistics_follow_the_answer(solver):
    answer, _, block = solver.output(THREE + "satisfy;", "-a", "-s").partition(COMPLETE + "\n")
    assert len(solutions(answer)) == 3
    assert re.fullmatch(r"(%%%mzn-stat: \w+=[\d.]+\n)+%%%mzn-stat-end\n", block)
    assert {"solutions=3", "failures=0"} <= set(block.split())


def test_the_time_limit_leaves_the_best_so_far_or_unknown(solver):
    assert solver.output(endless("maximize x"), "-t", "1500") == f"x = 0;\n{SEPARATOR}\n"
    assert solver.output(endless("satisfy", easy_answer=False), "-t", "50") == UNKNOWN + "\n"


def test_the_time_limit_holds_during_reading(solver):
    text = "".join(f"var 1..2: x{i};" for i in range(50_000)) + "this is never reached"
    assert solver.output(text, "-t", "1") == UNKNOWN + "\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("goal", ["satisfy", "maximize x"])
def test_a_solution_comes_out_at_once_and_a_signal_ends_the_search(goal, number, start):
    process = start(endless(goal), "-a", "-s")
    assert process.stdout.readline() + process.stdout.readline() == f"x = 0;\n{SEPARATOR}\n"
    process.send_signal(number)
    assert process.wait(20) == 0
    rest = process.stdout.read()
    assert "solutions=1\n" in rest
    assert "=====" not in rest
    assert process.stderr.read() == ""


def test_a_signal_cuts_no_solution_in_two(start):
    process = start("array [1..40] of var 1..9: x :: output_array([1..40]); solve satisfy;", "-a")
    output = process.stdout.readline()
    process.send_signal(signal.SIGINT)
    output += process.stdout.read()
    assert output.endswith(f"]);\n{SEPARATOR}\n")
    assert {len(each) for each in solutions(output)} == {40}


def test_a_closed_pipe_ends_it_quietly(start):
    process = start("var 1..1000000000: x :: output_var; solve satisfy;", "-a")
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(20), process.stderr.read()) == (141, "")


@pytest.mark.parametrize(("goal", "count"), [("satisfy", 15), ("maximize y", 1)])
def test_several_processes_give_the_same_answer(goal, count):
    text = f"""var 1..6: x :: output_var; var 1..6: y :: output_var; constraint int_lt(y, x);
        solve :: int_search([x], first_fail, indomain_min, complete) {goal};"""
    done = run("-p", "2", *["-a"] * (count > 1), "-", text=text)
    assert (done.returncode, done.stderr, done.stdout.split()[-1]) == (0, "", COMPLETE)
    assert len(set(solutions(done.stdout))) == len(solutions(done.stdout)) == count
    assert (6, 5) in solutions(done.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required: MODEL.fzn"),
        (["--fast", "-"], "unrecognized arguments: --fast"),
        (["-", "-n"], "-n: expected one argument"),
        (["-p", "0", "-"], "-p: expected an integer of at least 1"),
        (["--learn", "maybe", "-"], "auto.*on.*off"),
        (["missing.fzn"], "cannot read missing.fzn: No such file"),
        (["-"], "standard input, line 1, column 1: expected a solve item"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(f"fzn-unchoose: error: .*{cause}.*\n", done.stderr)


def test_workers_that_list_solutions_report_their_nodes():
    done = run("-a", "-s", "-p", "2", "-", text=THREE + "satisfy;")
    assert int(re.search(r"nodes=(\d+)", done.stdout)[1]) >= len(solutions(done.stdout)) > 1


def test_it_loads_nothing_that_the_model_does_not_need():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "-"]
    done = subprocess.run(
        command, input=THREE + "satisfy;", env=ENVIRONMENT, capture_output=True, text=True
    )
    loaded = set(done.stderr.split())
    assert "csp.flatzinc.flags" in loaded
    assert not loaded & {"typer", "rich", "shutil", "json", "csp.parallel", "csp.constraints.table"}


def test_install_writes_where_minizinc_looks(tmp_path):
    def install(*options):
        command = [sys.executable, "-m", "problems.cli", "minizinc", "install", *options]
        variables = {**ENVIRONMENT, "HOME": str(tmp_path)}
        return subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)

    path = tmp_path / ".minizinc/solvers/unchoose.msc"
    assert install().stdout == f"{path}\n"
    assert (Path(json.loads(path.read_text())["mznlib"]) / "redefinitions.mzn").exists()
    assert install("--to", "a b/c").stdout == f"{tmp_path / 'a b/c/unchoose.msc'}\n"
    done = install("--to", path)
    assert done.returncode == 2
    assert "cannot write" in done.stderr
