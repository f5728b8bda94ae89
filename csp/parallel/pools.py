"""Where tasks run: here, on threads, on processes of our own, or on the caller's executor."""

import os
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from csp._override import override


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
        if self.shares_memory:  # a thread would otherwise miss the caller's context variables
            return self.executor.submit(partial(copy_context().run, task), *arguments)
        return self.executor.submit(task, *arguments)


class Threads(Borrowed):
    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers), workers)

    @override
    def close(self) -> None:
        self.executor.shutdown(cancel_futures=True)
