"""`count`: its results, its work units, progress, Ctrl-C, bad input and the Python fallback."""

import gc
import os
import pickle
import signal
import sys
import threading
from functools import partial
from itertools import pairwise

import pytest

from csp import parallel
from problems import nqueens
from problems.nqueens.counting import kernel_job
from problems.nqueens.counting.counter import MAX_N, count
from problems.nqueens.counting.kernel_job import CountingJob, count_in_python
from problems.nqueens.counting.splitting import make_units

try:
    from problems.nqueens import _kernel
except ImportError:
    _kernel = None

pytestmark = pytest.mark.filterwarnings("ignore:counting in plain Python")
needs_kernel = pytest.mark.skipif(_kernel is None, reason="the C kernel is not built")
each_path = pytest.mark.parametrize("path", _kernel.paths() if _kernel else [])

# OEIS A000170
PUBLISHED = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512]


def count_with(kernel, rows, threads):
    return parallel.count(CountingJob(rows, kernel), workers=threads, threads=True)


def empty(n):
    return ((1 << n) - 1,) * n


@pytest.fixture
def no_kernel(monkeypatch):
    monkeypatch.setitem(sys.modules, "problems.nqueens._kernel", None)


@each_path
def test_each_path_gives_the_published_counts(path):
    kernel = partial(_kernel.count, path=path)
    assert [count_with(kernel, empty(n), threads=2) for n in range(len(PUBLISHED))] == PUBLISHED


@each_path
def test_each_path_agrees_with_the_engine(path):
    kernel = partial(_kernel.count, path=path)
    for n in range(9):
        assert count_with(kernel, empty(n), threads=1) == len(nqueens.solve(n))


@needs_kernel
def test_a_board_whose_units_the_kernel_must_split():
    assert count(17) == 95_815_104


@pytest.mark.parametrize("workers", [None, 1, 3, 10**9])
def test_any_number_of_workers_gives_the_same_count(workers):
    assert count(9, workers=workers) == 352


@pytest.mark.parametrize(("open_rows", "enough"), [(0, 10**6), (4, 10**6), (0, 150), (9, 1)])
@pytest.mark.parametrize("n", range(10))
def test_units_add_up_however_far_they_are_split(n, open_rows, enough):
    units = make_units(empty(n), open_rows=open_rows, enough=enough)
    assert len(units) >= enough or all(unit.open_rows <= open_rows for unit in units)
    assert sum(u.weight * count_in_python(u.rows, stop=bytearray(1)) for u in units) == PUBLISHED[n]


@pytest.mark.parametrize("n", [9, 10])
def test_units_hold_about_an_eighth_of_the_solutions(n):
    units = make_units(empty(n), open_rows=n, enough=1)
    assert sum(count_in_python(u.rows, stop=bytearray(1)) for u in units) < PUBLISHED[n] / 7


def test_units_can_be_sent_away_and_made_again():
    units = make_units(empty(22), open_rows=16, enough=1000)
    assert 1000 <= len(units) < 1022
    assert pickle.loads(pickle.dumps(units)) == make_units(empty(22), open_rows=16, enough=1000)


@pytest.mark.parametrize("n", [0, 1, 2, 3, 9])
@pytest.mark.parametrize("open_rows", [3, 16])
def test_progress_rises_from_nothing_to_all_in_the_calling_thread(n, open_rows, monkeypatch):
    monkeypatch.setattr(kernel_job, "OPEN_ROWS", open_rows)  # 3 makes units split on their turn
    monkeypatch.setattr(kernel_job, "FIRST_UNITS", 1)
    calls = []
    found = count(n, workers=2, progress=lambda *call: calls.append((*call, threading.get_ident())))
    done, totals, threads = zip(*calls, strict=True)
    assert found == PUBLISHED[n]
    assert set(threads) == {threading.get_ident()}
    assert done[0] == 0 < done[-1]
    assert set(totals) == {done[-1]}
    assert all(before < after for before, after in pairwise(done))


@needs_kernel
def test_progress_moves_on_the_largest_board_and_its_error_stops_the_count():
    def progress(done, total):
        if done:
            raise LookupError("seen enough")

    before = threading.enumerate()
    with pytest.raises(LookupError, match="seen enough"):
        count(MAX_N, progress=progress)
    assert threading.enumerate() == before


def test_an_error_in_a_worker_reaches_the_caller():
    def kernel(rows, *, stop):
        raise MemoryError

    with pytest.raises(MemoryError):
        count_with(kernel, empty(8), threads=2)


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(("n", "delay"), [(21, 0.3), (MAX_N, 0.01), (MAX_N, 0.3)])
def test_ctrl_c_stops_the_count_and_its_threads(n, delay, compiled, request):
    if not compiled:
        request.getfixturevalue("no_kernel")
    before = threading.enumerate()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    gc.disable()  # Python drops a KeyboardInterrupt that comes while a finaliser runs
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            count(n, workers=3)
    finally:
        gc.enable()
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, handler)
    assert threading.enumerate() == before


def test_without_the_kernel_it_counts_and_says_why_it_is_slow(no_kernel):
    with pytest.warns(RuntimeWarning, match="slower.*C compiler"):
        assert [count(n) for n in range(10)] == PUBLISHED[:10]


@pytest.mark.parametrize(
    ("n", "options", "error", "message"),
    [
        (-1, {}, ValueError, "n must be at least 0"),
        (33, {}, ValueError, "n must be at most 32"),
        (8.0, {}, TypeError, "n must be an integer"),
        ("8", {}, TypeError, "n must be an integer"),
        (8, {"workers": 0}, ValueError, "workers must be at least 1"),
        (8, {"workers": 1.5}, TypeError, "workers must be an integer"),
        (8, {"progress": True}, TypeError, "progress must be callable"),
    ],
)
def test_bad_input_is_refused(n, options, error, message):
    with pytest.raises(error, match=message):
        count(n, **options)
