"""The one function that runs on workers."""

import os
import threading
import time
from typing import Any
from weakref import WeakValueDictionary

from csp.parallel.failures import Failure
from csp.parallel.job import Job, Outcome
from csp.parallel.parcel import unpickled
from csp.parallel.settings import ThreadSettings

_current = threading.local()  # the last job that this thread worked on
# The jobs that this process drives, by process id and token. A worker in the driver's own process,
# as Dask's can be, takes its job from here. Unpickling the job in that process would overwrite the
# methods of the user's classes with copies.
driven: WeakValueDictionary[tuple[int, str], Job] = WeakValueDictionary()


def run_task(
    token: str,
    job: Job | bytes,
    units: list[Any],
    seconds: float,
    news: Any,
    settings: ThreadSettings,
) -> list[Outcome] | Failure:
    try:
        with settings.applied():
            return run_units(token, job, units, seconds, news)
    except BaseException as error:  # even SystemExit, which would end a worker that is not ours
        return Failure(error)


def run_units(
    token: str, job: Job | bytes, units: list[Any], seconds: float, news: Any
) -> list[Outcome]:
    """The outcomes of the first few units: as many as the time allows, and at least one."""
    if getattr(_current, "token", None) == token:
        worker = _current.worker
    else:
        job = driven.get((os.getpid(), token), job)
        worker = (unpickled(job) if isinstance(job, bytes) else job).start()
    forget()  # after an exception the worker's state cannot be trusted
    end = time.monotonic() + seconds
    outcomes: list[Outcome] = []
    for unit in units:
        outcomes.append(worker.work(unit, end - time.monotonic(), news))
        if outcomes[-1].rest or time.monotonic() >= end:
            break
    _current.token, _current.worker = token, worker
    return outcomes


def forget() -> None:
    _current.token = _current.worker = None
