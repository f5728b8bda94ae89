"""Workers of a Dask cluster. Nothing here waits for the scheduler, which may be gone."""

import asyncio
import time
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

from csp._override import override
from csp.parallel.pools import Pool

RECOUNT_SECONDS = 1.0  # a cluster can grow and shrink
PATIENCE_SECONDS = 5.0  # without any worker, before a warning


class Cluster(Pool):
    """Submits to the client: a future of Dask's executor hangs if its result cannot be fetched."""

    shares_memory = is_inline = False

    def __init__(self, client: Any, options: dict[str, Any], workers: int | None) -> None:
        if client.asynchronous:
            raise TypeError("executor cannot be an asynchronous Dask client")
        self.client, self.workers = client, workers
        # Tasks with equal arguments must still be separate tasks, which Dask calls impure.
        self.options = {**options, "pure": False}
        self.threads = 1
        self.counting: Future[int] | None = None
        self.recount_at = 0.0
        self.warn_at = time.monotonic() + PATIENCE_SECONDS

    @override
    def size(self) -> int:
        self.check()
        return self.workers or self.threads

    @override
    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._run(_fetch(self.client.submit(task, *arguments, **self.options)))

    @override
    def check(self) -> None:
        stream = self.client.scheduler_comm
        if self.client.status != "running" or stream is None or stream.comm.closed():
            raise ConnectionError("the connection to the Dask scheduler is closed")
        now = time.monotonic()
        if self.counting is None and now >= self.recount_at:
            self.counting = self._run(_count_threads(self.client))
        elif self.counting is not None and self.counting.done():
            threads = self.counting.result()
            self.threads, self.counting = max(threads, 1), None
            self.recount_at = now + RECOUNT_SECONDS
            if threads:
                self.warn_at = now + PATIENCE_SECONDS
            elif now >= self.warn_at:
                self.warn_at = float("inf")
                message = "the Dask cluster has no workers; waiting for one to join"
                warnings.warn(message, RuntimeWarning, stacklevel=1)

    @override
    def close(self) -> None:
        if self.counting is not None:
            self.counting.cancel()

    def _run(self, coroutine: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(coroutine, self.client.loop.asyncio_loop)


async def _fetch(future: Any) -> Any:
    try:
        return await future
    finally:
        future.release()


async def _count_threads(client: Any) -> int:
    return int(sum((await client.nthreads(asynchronous=True)).values()))
