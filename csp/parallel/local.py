"""Worker processes of our own. They are loky's, which need no `__main__` guard.

loky hangs if a process dies halfway through a message, and has no public way to its processes or
pipes. `Processes` reaches into it for those, so pyproject.toml pins the version that is tested.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing import connection, resource_tracker
from typing import Any

import loky

from csp._override import override
from csp.parallel.pools import Pool

# loky restarts a worker that has grown by 300 MB, as a leak. Ours hold a model of any size.
WORKER_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": str(2**64)}


class Processes(Pool):
    """The processes start with the first task, and again with the first after `close`."""

    shares_memory = is_inline = False

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.executor: Any = None
        self.starter = ThreadPoolExecutor(1)  # forks here, where Ctrl-C cannot interrupt

    @override
    def size(self) -> int:
        return self.workers

    @override
    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if self.executor is None:
            self.executor = loky.ProcessPoolExecutor(
                self.workers, initializer=_follow, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT
            )
            self.starter.submit(_start, self.executor).result()
        future: Future[Any] = self.executor.submit(task, *arguments)
        return future

    @override
    def check(self) -> None:
        if self._has_lost_one():
            raise BrokenExecutor("a worker process was killed, or crashed")

    def _has_lost_one(self) -> bool:
        workers = list(self.executor._processes.values()) if self.executor else []
        return bool(workers and connection.wait([each.sentinel for each in workers], 0))

    @override
    def revive(self) -> bool:
        self.close()
        return True

    @override
    def abandon(self, futures: list[Future[Any]]) -> None:
        """Let the tasks finish: they are short, and loky's shutdown fails on cancelled futures."""

    @override
    def close(self) -> None:
        if self.executor is None:
            return
        self.starter.shutdown()
        self.starter = ThreadPoolExecutor(1)
        if self._has_lost_one():
            # If one died while sending a result, loky waits for the rest until no writer is left.
            for worker in list(self.executor._processes.values()):
                worker.terminate()
            self.executor._result_queue._writer.close()
        executor, self.executor = self.executor, None
        tasks = executor._call_queue
        executor.shutdown(kill_workers=True)
        tasks._reader.close()  # or a thread that was sending a large task would wait for ever


def _start(executor: Any) -> None:
    """Start the workers with SIGINT blocked, so that Ctrl-C cannot hit one before `_follow`."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # first, because starting it lifts the block
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    executor.submit(int)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it is killed."""

    def watch() -> None:
        psutil = import_module("psutil")
        with suppress(psutil.NoSuchProcess):
            driver = psutil.Process(parent)  # not fooled by a later process with the same id
            # On Unix an orphan gets a new parent, while the dead one may linger as a zombie, which
            # counts as running. On Windows the parent's id never changes.
            while os.getppid() == parent and driver.is_running():
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
