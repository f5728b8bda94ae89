"""Returns a worker's exception as a result, to keep it apart from the executor's own errors."""

import pickle
import traceback
from contextlib import suppress
from importlib import import_module
from typing import Any

from csp._override import override
from csp._signals import signals_held


class Failure:
    def __init__(self, error: BaseException) -> None:
        self.error = error

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        """The most faithful form that survives pickling, down to the bare text."""
        with signals_held():
            error, dumps = self.error, import_module("cloudpickle").dumps
        trace = "".join(traceback.format_exception(error)).rstrip()
        for form in (error, _Bare(error, error.args, vars(error)), _Bare(error, (str(error),), {})):
            with suppress(Exception):
                copy = pickle.loads(pickled := dumps(form))
                if form is not error or str(copy) == str(error):
                    return _arrive, (pickled, trace)
        return _arrive, (dumps(RuntimeError(repr(error))), trace)


class _Bare:
    """Unpickles as the error without calling its `__init__`, which may take other arguments."""

    def __init__(self, error: BaseException, args: tuple[Any, ...], state: dict[str, Any]) -> None:
        self.parts = type(error), args, state

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, self.parts


def _rebuild(kind: Any, args: tuple[Any, ...], state: dict[str, Any]) -> Any:
    error = kind.__new__(kind)
    error.args = args
    vars(error).update(state)
    return error


class WorkerTraceback(Exception):
    """Shows, as the cause of an exception, where on the worker it was raised."""


def _arrive(pickled: bytes, trace: str) -> Failure:
    try:
        error = pickle.loads(pickled)
    except Exception:  # its class exists only on the worker
        error = RuntimeError(trace.rpartition("\n")[2])
    error.__cause__ = WorkerTraceback(f"\n{trace}")
    return Failure(error)
