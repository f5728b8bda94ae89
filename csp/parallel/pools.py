"""Where tasks run: here, on threads, on processes of our own, or on the caller's executor."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

CONNECT_SECONDS = 5


class WorkerLost(RuntimeError):
    """Workers died, or could not be reached, and trying again did not help."""


class Pool:
    """Runs each task at once, in the calling thread."""

    shares_memory = True
    is_inline = True

    def size(self) -> int:
        return 1

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(task(*arguments))
        return future

    def revive(self) -> bool:
        """After a worker has died: whether there are new ones to try again on."""
        return False

    def abandon(self, futures: list[Future[Any]]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        pass


class Borrowed(Pool):
    """The caller's executor or Dask client, which is left running."""

    is_inline = False

    def __init__(self, executor: Any, workers: int | None) -> None:
        self.client = executor if hasattr(executor, "get_executor") else None
        self.client = self.client or getattr(executor, "_client", None)
        if self.client is not None:
            # Tasks with equal arguments must still be separate tasks, which Dask calls impure.
            options = {**getattr(executor, "_kwargs", {}), "pure": False}
            executor = self.client.get_executor(**options)
        if not isinstance(executor, Executor):
            raise TypeError(f"executor must be an Executor or a Dask client, not {executor!r}")
        self.executor = executor
        self.shares_memory = isinstance(executor, ThreadPoolExecutor)
        self.workers = workers or getattr(executor, "_max_workers", None)
        self._counted, self._recount_at = os.cpu_count() or 1, 0.0

    def size(self) -> int:
        if self.workers is None and self.client is not None and time.monotonic() > self._recount_at:
            self._counted = max(sum(self.client.nthreads().values()), 1)  # a cluster can grow
            self._recount_at = time.monotonic() + 10
        return self.workers or self._counted

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.executor.submit(task, *arguments)


class Threads(Borrowed):
    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers), workers)

    def close(self) -> None:
        self.executor.shutdown(cancel_futures=True)


class Processes(Borrowed):
    """loky's, which need no `__main__` guard. They last for one search."""

    def __init__(self, workers: int) -> None:
        super().__init__(self._start(workers), workers)

    def _start(self, workers: int) -> Any:
        loky = import_module("loky")
        return loky.ProcessPoolExecutor(workers, initializer=_follow, initargs=(os.getpid(),))

    def abandon(self, futures: list[Future[Any]]) -> None:
        """Closing kills them, and loky would trip over futures that were cancelled first."""

    def revive(self) -> bool:
        self.close()
        self.executor = self._start(self.size())
        return True

    def close(self) -> None:
        executor: Any = self.executor
        executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the driver, and end when it does, even if it is killed."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def open_pool(workers: int | None, executor: Any, threads: bool) -> Pool:
    if executor is not None:
        return Borrowed(executor, workers)
    if threads:  # even one: a call into C would keep Ctrl-C from the calling thread
        return Threads(workers or 1)
    return Processes(workers) if workers and workers > 1 else Pool()


def connect(address: str) -> Any:
    """A Dask client for the scheduler at `address`, to pass as `executor=`. Close it afterwards."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise ValueError("a scheduler needs Dask: install unchoose with its `dask` extra") from None
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None
