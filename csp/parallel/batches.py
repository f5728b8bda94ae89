"""The one function that runs on workers."""

import pickle
import threading
import time
from typing import Any

from csp.parallel.failures import Failure
from csp.parallel.job import Job, Outcome

_current = threading.local()  # the last job that this thread worked on


def run_task(*task: Any) -> list[Outcome] | Failure:
    try:
        return run_units(*task)
    except BaseException as error:  # even SystemExit, which would end a worker that is not ours
        return Failure(error)


def run_units(
    token: str, job: Job | bytes, units: list[Any], seconds: float, news: Any
) -> list[Outcome]:
    """The outcomes of the first few units: as many as the time allows, and at least one."""
    if getattr(_current, "token", None) == token:
        worker = _current.worker
    else:
        worker = (pickle.loads(job) if isinstance(job, bytes) else job).start()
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
