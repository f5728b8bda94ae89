"""Searches and commands on a real Dask scheduler and two worker processes, all on loopback."""

import json
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from itertools import product

import pytest

import csp
from csp import parallel
from csp.parallel import cluster as cluster_module
from problems import nqueens, sudoku
from tests.support import changed_programs, faults
from tests.support.faults import ANSWER, SIZE, VALUES, endless, sums, until

faults.needs_dask()


@contextmanager
def dask(folder, *arguments):
    """`--no-dashboard` still leaves a server of health pages, so that gets an address too."""
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = ["--scheduler-file", folder / "scheduler.json"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with faults.python("-m", "dask", *arguments, *local, *file, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def scheduler(folder):
    return dask(folder, "scheduler", "--port", 0)


def worker(folder):
    return dask(folder, "worker", "--nthreads", 1, "--no-nanny", "--local-directory", folder)


def address(folder):
    file = folder / "scheduler.json"
    until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    return json.loads(file.read_text())["address"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dask")


@pytest.fixture(scope="module")
def client(folder):
    with ExitStack() as stack:
        for process in (scheduler, worker, worker):
            stack.enter_context(process(folder))
        client = parallel.connect(address(folder))
        stack.callback(client.close)
        client.wait_for_workers(2, timeout=60)
        yield client


def tasks_of(client):
    return client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


@pytest.mark.parametrize("kind", ["client", "executor"])
def test_every_kind_of_search(client, kind):
    executor = client if kind == "client" else client.get_executor()
    model = sums()
    expected = [row for row in product(range(VALUES), repeat=SIZE) if sum(row) % VALUES == 0]
    assert model.count(executor=executor) == len(expected)
    assert sorted(each.values for each in model.solutions(executor=executor)) == expected
    assert model.solve(executor=executor).solution.values in expected
    x, y = model.vars(2, range(10))
    model.add(2 * x + 3 * y <= 17)
    model.maximize(x * y)
    result = model.solve(executor=executor)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 12)
    assert nqueens.count(8, executor=executor) == 92
    assert sudoku.solve([[0] * 4] * 4, executor=executor).unique is False


def test_one_unit_is_split_until_both_workers_have_some(client, tmp_path):
    def sign():
        import os

        (tmp_path / str(os.getpid())).touch()
        return True

    model = endless()
    model.add(csp.predicate(lambda _: sign(), [model.bool_var()]))
    pids = client.run(lambda: __import__("os").getpid()).values()
    for _ in model.solutions(executor=client, time_limit=30):
        if all((tmp_path / str(pid)).exists() for pid in pids):
            break
    until(lambda: tasks_of(client) == 0)


def test_an_exception_on_a_worker_reaches_the_caller(client):
    faults.check_that_exceptions_arrive(client)


def test_a_time_limit_leaves_no_task(client):
    with pytest.raises(csp.LimitReached):
        endless().count(executor=client, time_limit=0.3)
    until(lambda: tasks_of(client) == 0)


def test_the_command(client, folder):
    arguments = ["queens", "count", 8, "--scheduler", address(folder)]
    command = faults.python("-m", "problems.cli", *arguments)
    assert command.communicate(timeout=60) == ("92\n", "")


def test_a_worker_killed_in_mid_unit_changes_no_count(client, tmp_path):
    assert sums(faults.dying_once(tmp_path / "died")).count(executor=client) == ANSWER
    assert len(client.nthreads()) == 1


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("csp.parallel.opening.CONNECT_SECONDS", 0.2)
    with faults.closed_port() as port, pytest.raises(ConnectionError, match="no Dask scheduler"):
        parallel.connect("tcp://{}:{}".format(*port.getsockname()))


def test_no_workers_is_a_warning_and_a_stopped_scheduler_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 0)
    with scheduler(tmp_path) as process, parallel.connect(address(tmp_path)) as client:
        with pytest.warns(RuntimeWarning, match="no workers"), pytest.raises(csp.LimitReached):
            sums().count(executor=client, time_limit=0.5)
        monkeypatch.undo()
        with pytest.raises(csp.WorkerLost):
            sums().count(executor=client, progress=lambda *_: process.terminate(), time_limit=30)


def test_a_scheduler_killed_in_mid_run_is_one_line(tmp_path):
    with scheduler(tmp_path) as process:
        arguments = ["queens", "count", 12, "--scheduler", address(tmp_path)]
        command = faults.python("-m", "problems.cli", *arguments)
        try:
            with parallel.connect(address(tmp_path)) as client:
                until(lambda: tasks_of(client))
            process.send_signal(signal.SIGKILL)
            out, err = command.communicate(timeout=30)
        finally:
            command.kill()
    assert (command.returncode, out) == (1, "")
    assert err.startswith("unchoose: error: the search lost its workers: ")
    assert err.count("\n") == 1


@pytest.mark.parametrize("program", changed_programs.PROGRAMS)
def test_workers_count_as_one_process_does(program, client, tmp_path):
    changed_programs.check_count(program, tmp_path, client)
