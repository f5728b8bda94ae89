"""Models that misbehave on workers, and ways to watch processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import csp

ROOT = Path(__file__).parents[2]
SIZE, VALUES = 4, 5
ANSWER = VALUES ** (SIZE - 1)  # whatever the others are, one last value makes the sum a multiple


def until(condition, seconds=30):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.005)
    return found


def needs_dask():
    if os.environ.get("UNCHOOSE_REQUIRE_DASK"):
        return __import__("distributed")
    return pytest.importorskip("distributed")


def python(*arguments, **options):
    """A Python process that leads a group of its own, with Ctrl-C as in a terminal."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT, **options}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONWARNINGS": "ignore:unchoose is running"},
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def closed_port():
    """A socket to hold, so that nothing else takes its loopback port. It does not listen."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def loky_workers(pid=None):
    def is_worker(process):
        try:
            return "--process-name" in process.cmdline()
        except psutil.Error:
            return False

    return list(filter(is_worker, psutil.Process(pid).children()))


def sums(action=None):
    """A model with ANSWER solutions. A worker calls `action` in the middle of a unit."""
    driver, modulus = os.getpid(), VALUES

    def holds(*values):
        if action is not None and values[:2] == (2, 2) and os.getpid() != driver:
            action()
        return sum(values) % modulus == 0

    model = csp.Model()
    model.add(csp.predicate(holds, model.vars(SIZE, range(VALUES))))
    return model


def endless():
    model = csp.Model()
    model.add(csp.all_different(model.vars(20, range(20))))
    return model


def dying_once(marker):
    def die():
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(os.getpid(), signal.SIGKILL)

    return die


def check_that_exceptions_arrive(executor):
    import threading
    from concurrent.futures import BrokenExecutor, CancelledError

    class Picky(Exception):
        def __init__(self, code, reason):
            super().__init__(f"{code}: {reason}")
            self.code = code

    def locked():
        error = KeyError("cannot be pickled")
        error.lock = threading.Lock()
        return error

    def arrival(make):
        def fail():
            raise make()

        with pytest.raises(type(make())) as caught:
            sums(fail).count(executor=executor)
        assert type(caught.value) is type(make())
        assert "in fail" in str(caught.value.__cause__)
        return caught.value

    for kind in (ZeroDivisionError, BrokenExecutor, CancelledError, OSError, SystemExit):
        assert arrival(lambda kind=kind: kind("mine")).args == ("mine",)
    picky = arrival(lambda: Picky(7, "no"))
    assert (str(picky), picky.code) == ("7: no", 7)
    assert "cannot be pickled" in str(arrival(locked))
    assert sums().count(executor=executor) == ANSWER
