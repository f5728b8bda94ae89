"""Chooses the pool that a user's options ask for. Heavy ones are imported only then."""

from contextlib import AbstractContextManager, closing, nullcontext, suppress
from importlib import import_module
from typing import Any

from csp._signals import signals_held
from csp.parallel.pools import Borrowed, Pool, Threads

CONNECT_SECONDS = 5


def open_pool(workers: int | None, executor: Any, threads: bool) -> AbstractContextManager[Pool]:
    if isinstance(executor, Pool):
        return nullcontext(executor)
    client = getattr(executor, "_client", executor)
    if hasattr(client, "get_executor"):
        from csp.parallel.cluster import Cluster

        return closing(Cluster(client, getattr(executor, "_kwargs", {}), workers))
    if executor is not None:
        return closing(Borrowed(executor, workers))
    if threads:  # a thread even for one worker, or a long call into C would hold up Ctrl-C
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
        with signals_held():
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
