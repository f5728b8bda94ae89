"""Where tasks run: here, on threads, on processes of our own, or on the caller's executor."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from importlib import import_module
from typing import Any

from csp._override import override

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

    def check(self) -> None:
        """Raise if the workers are known to be lost, though their futures may never say so."""

    def revive(self) -> bool:
        """After a worker has died: whether there are new ones to try again on."""
        return False

    def abandon(self, futures: list[Future[Any]]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        pass


class Borrowed(Pool):
    """The caller's executor, which is left running."""

    is_inline = False

    def __init__(self, executor: Any, workers: int | None) -> None:
        if not isinstance(executor, Executor):
            raise TypeError(f"executor must be an Executor or a Dask client, not {executor!r}")
        self.executor = executor
        self.shares_memory = isinstance(executor, ThreadPoolExecutor)
        self.workers = workers or getattr(executor, "_max_workers", None) or os.cpu_count() or 1

    @override
    def size(self) -> int:
        return self.workers

    @override
    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.executor.submit(task, *arguments)


class Threads(Borrowed):
    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers), workers)

    @override
    def close(self) -> None:
        self.executor.shutdown(cancel_futures=True)


def open_pool(workers: int | None, executor: Any, threads: bool) -> AbstractContextManager[Pool]:
    if isinstance(executor, Pool):
        return nullcontext(executor)
    client = getattr(executor, "_client", executor)
    if hasattr(client, "get_executor"):
        from csp.parallel.cluster import Cluster

        return closing(Cluster(client, getattr(executor, "_kwargs", {}), workers))
    if executor is not None:
        return closing(Borrowed(executor, workers))
    if threads:  # even one: a call into C would keep Ctrl-C from the calling thread
        return closing(Threads(workers or 1))
    return processes(workers) if workers and workers > 1 else closing(Pool())


def processes(workers: int) -> AbstractContextManager[Any]:
    """Processes for several searches in turn: `with processes(4) as executor`."""
    from csp.parallel.local import Processes

    if workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    return closing(Processes(workers))


def connect(address: str) -> Any:
    """A Dask client for the scheduler at `address`, to pass as `executor=`. Close it afterwards."""
    if not address:  # Dask would start a cluster of its own
        raise ValueError("the scheduler's address is empty")
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise ValueError("a scheduler needs Dask: install unchoose with its `dask` extra") from None
    try:
        return _new_client(distributed.Client, address)
    except OSError as error:
        raise ConnectionError(f"no Dask scheduler answers at {address}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{address!r} is not a scheduler's address: {error}") from None


def _new_client(kind: Any, address: str) -> Any:
    """Closes a half-made client, which would otherwise stall Python's exit and complain."""
    client = kind.__new__(kind)
    try:
        client.__init__(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except BaseException:
        with suppress(Exception):
            client.close(timeout=0.1)
        client.status = "closed"
        raise
    return client
