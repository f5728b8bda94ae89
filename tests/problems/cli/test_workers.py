"""`--workers`, `--scheduler` and `--checkpoint`. For a live cluster, see test_cluster.py."""

import json
import logging
import sys
import warnings
from concurrent.futures import Executor
from contextlib import nullcontext

import loky
import pytest

import csp
from problems.cli.app import run
from tests.support import faults

PENTAGON = "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n"
SHOP = "2 2\n0 4 1 2\n1 4 0 2\n"
PUZZLES = "1.....2..3.....4\n11..............\n1...............\n"


@pytest.fixture
def unchoose(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"graph": PENTAGON, "shop": SHOP, "puzzles": PUZZLES}.items():
        (tmp_path / name).write_text(text)

    def call(arguments):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "counting in plain Python")
            return run(arguments.split()), *capsys.readouterr()

    yield call
    logging.disable(logging.NOTSET)


@pytest.fixture
def pools(monkeypatch):
    sizes, start = [], loky.ProcessPoolExecutor

    def counted(workers, **options):
        sizes.append(workers)
        return start(workers, **options)

    monkeypatch.setattr(loky, "ProcessPoolExecutor", counted)
    return sizes


@pytest.mark.parametrize(
    ("command", "key", "best"), [("color graph", "colors", 3), ("jobshop shop", "makespan", 6)]
)
def test_workers_prove_the_optimum(unchoose, pools, command, key, best):
    status, out, err = unchoose(f"{command} --workers 2 --format json")
    assert (status, err, pools) == (0, "", [2])
    assert (json.loads(out)[key], json.loads(out)["optimal"]) == (best, True)


@pytest.mark.parametrize(("alone", "started"), [(60, []), (0, [2])])
def test_sudokus_share_one_pool_and_easy_ones_need_none(
    unchoose, pools, monkeypatch, alone, started
):
    monkeypatch.setattr("problems.cli.sudoku.ALONE_SECONDS", alone)
    status, out, err = unchoose("sudoku puzzles --workers 2 --format json")
    assert (status, err, pools) == (0, "", started)
    answers = [(each["grid"] is not None, each["unique"]) for each in json.loads(out)]
    assert answers == [(True, True), (False, False), (True, False)]


def test_lost_workers_are_one_line_after_the_best_so_far(unchoose, monkeypatch):
    class Dead(Executor):
        def submit(self, *_):
            raise OSError("they are gone\nand more")

    monkeypatch.setattr("problems.cli.best.cluster", lambda _: nullcontext(Dead()))
    status, out, err = unchoose("color graph")
    assert (status, err) == (1, "unchoose: error: the search lost its workers: they are gone\n")
    assert out.startswith("3 colours, the best found, not proved optimal")


@pytest.mark.parametrize(
    "command", ["queens count 6", "sudoku puzzles", "color graph", "jobshop shop"]
)
def test_bad_options_are_one_line(unchoose, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "distributed", None)
    causes = {"--workers 0": "workers", "--scheduler=": "empty", "--scheduler x": "`dask` extra"}
    for option, cause in causes.items():
        status, out, err = unchoose(f"{command} {option}")
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert cause in err


@pytest.mark.parametrize(
    ("tail", "status", "cause"), [("", 1, "no Dask scheduler answers"), ("x", 2, "is not a sched")]
)
def test_an_unreachable_scheduler_is_one_line(tail, status, cause):
    faults.needs_dask()
    script = (
        "import csp.parallel.pools, problems.cli; csp.parallel.pools.CONNECT_SECONDS = 0.2; "
        "raise SystemExit(problems.cli.main())"
    )
    with faults.closed_port() as port:
        address = "tcp://{}:{}".format(*port.getsockname()) + tail
        command = faults.python("-c", script, "queens", "count", 6, "--scheduler", address)
        out, err = command.communicate(timeout=60)
    assert (command.returncode, out, err.count("\n")) == (status, "", 1)
    assert cause in err
    assert address in err


def test_a_checkpoint_is_resumed_and_another_problem_refused(unchoose, tmp_path):
    for _ in range(2):
        assert unchoose("queens count 8 --checkpoint saved") == (0, "92\n", "")
    for arguments in ("9 --checkpoint saved", "8 --checkpoint graph", "8 --checkpoint no/saved"):
        status, out, err = unchoose(f"queens count {arguments}")
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert arguments.split()[-1] in err
    assert (tmp_path / "graph").read_text() == PENTAGON


def test_a_checkpoint_that_cannot_grow_is_one_line(tmp_path):
    pytest.importorskip("resource")
    script = (
        "import resource, problems.cli; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); "
        "raise SystemExit(problems.cli.main())"
    )
    command = faults.python("-Bc", script, "queens", "count", 8, "--checkpoint", tmp_path / "saved")
    out, err = command.communicate(timeout=60)
    assert (command.returncode, out) == (2, "")
    assert "Traceback" not in err
    assert "saved" in err.splitlines()[-1]


def test_the_errors_are_exported_without_being_loaded():
    script = "import csp, sys; print('csp.parallel' in sys.modules, csp.WorkerLost.__name__)"
    assert faults.python("-c", script).communicate(timeout=60)[0] == "False WorkerLost\n"
    assert issubclass(csp.CheckpointError, ValueError)
