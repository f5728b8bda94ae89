"""Faults of the processes that `workers=` starts."""

import os
import signal
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import csp
from csp import parallel
from tests.support import faults
from tests.support.faults import ANSWER, endless, is_alive, loky_workers, sums, until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

UNGUARDED = """
import csp
print("started")
limit = 6
class Even:
    def __call__(self, value):
        return value % 2 == 0
model = csp.Model()
x, y = model.vars(2, range(10))
model.add(csp.predicate(lambda a, b: a + b < limit, [x, y]), csp.predicate(Even(), [x]))
print(model.count(workers=2))
"""
ENDLESS = """
import csp, multiprocessing, os, time
model = csp.Model()
model.add(csp.all_different(model.vars(20, range(20))))
def at_work(_):
    if multiprocessing.parent_process():
        os.getppid = lambda first=os.getppid(): first  # as on Windows, where it never changes
        print("working", flush=True)
        time.sleep(60)  # so that a driver which waited for its workers would fail the test
    return True
first = model.var(range(100))
model.add(csp.predicate(at_work, [first]))
try:
    model.count(workers=2)
except KeyboardInterrupt:
    print("interrupted, with workers:", multiprocessing.active_children())
"""


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(loky_workers())
    yield
    assert set(loky_workers()) <= before


@pytest.fixture
def driver():
    with faults.python("-c", ENDLESS) as process:
        yield process
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    assert faults.python(tmp_path / "script.py").communicate(timeout=60) == ("started\n12\n", "")


def test_a_worker_killed_in_mid_unit_changes_no_count(tmp_path):
    assert sums(faults.dying_once(tmp_path / "died")).count(workers=2) == ANSWER
    assert (tmp_path / "died").exists()


def test_a_worker_killed_while_sending_a_result_changes_no_count(tmp_path):
    die = faults.dying_once(tmp_path / "died")

    def send_half():
        import gc

        if not (tmp_path / "died").exists():
            [results] = [
                o
                for o in gc.get_objects()
                if type(o).__name__ == "SimpleQueue" and type(o).__module__.startswith("loky")
            ]
            results._wlock.acquire()
            os.write(results._writer.fileno(), struct.pack("!i", 1000))
            die()

    assert sums(send_half).count(workers=2) == ANSWER
    assert (tmp_path / "died").exists()


def test_a_unit_that_kills_every_worker_is_an_error():
    with pytest.raises(csp.WorkerLost, match="lost its workers"):
        sums(lambda: os._exit(1)).count(workers=2)


def test_an_exception_on_a_worker_reaches_the_caller():
    with parallel.processes(2) as executor:
        faults.check_that_exceptions_arrive(executor)


def test_an_executor_that_was_shut_down_is_an_error():
    with ThreadPoolExecutor(1) as executor:
        pass
    with pytest.raises(csp.WorkerLost, match="after shutdown"):
        sums().count(executor=executor)


def test_a_model_that_cannot_be_pickled_is_refused():
    lock = threading.Lock()
    with pytest.raises(csp.ModelError, match=r"cannot be sent.*lock"):
        sums(lambda: lock).count(workers=2)


@pytest.mark.parametrize("seconds", [0.02, 0.6])
def test_a_time_limit_ends_the_workers(seconds):
    model, ballast = endless(), bytes(500_000)  # more than a pipe holds
    model.add(csp.predicate(lambda _: bool(ballast), [model.bool_var()]))
    threads = set(threading.enumerate())
    with pytest.raises(csp.LimitReached):
        model.count(workers=2, time_limit=seconds)
    until(lambda: set(threading.enumerate()) <= threads, 5)


def test_a_dropped_iterator_ends_the_workers():
    found = endless().solutions(workers=2)
    next(found)
    workers = loky_workers()
    del found
    assert len(workers) >= 2
    assert not any(map(is_alive, workers))


def family_of(driver, moment):
    if moment == "starting":
        until(lambda: loky_workers(driver.pid))
    else:
        assert driver.stdout.readline() == "working\n"
    return psutil.Process(driver.pid).children()


@pytest.mark.parametrize("moment", ["starting", "working"])
@pytest.mark.parametrize("send", ["kill", "killpg"])
def test_ctrl_c_leaves_no_process_and_no_noise(driver, send, moment):
    family = family_of(driver, moment)
    getattr(os, send)(driver.pid, signal.SIGINT)
    out, err = driver.communicate(timeout=30)
    assert (out.removeprefix("working\n"), err) == ("interrupted, with workers: []\n", "")
    until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("moment", ["starting", "working"])
def test_workers_end_with_a_killed_driver(driver, moment):
    family = family_of(driver, moment)
    driver.kill()
    if moment == "working":
        driver.wait()  # as on Windows, no zombie is left
    try:
        driver.communicate(timeout=30)  # the pipes close with the last process that has them
        until(lambda: not any(map(is_alive, family)))
    finally:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_a_worker_that_holds_400_mb_is_not_restarted(recwarn):
    def grow():
        from loky import process_executor as loky

        assert loky._MEMORY_LEAK_CHECK_DELAY > 0
        loky._MEMORY_LEAK_CHECK_DELAY = 0  # it looks for a leak after each task, not each second
        loky.ballast = b"x" * 400_000_000

    with parallel.processes(1) as executor:
        worker = executor.submit(os.getpid).result(timeout=60)
        executor.submit(grow).result(timeout=60)
        assert executor.submit(os.getpid).result(timeout=60) == worker
    assert [str(warning.message) for warning in recwarn] == []
