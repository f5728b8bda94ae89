"""Pickles a job for other processes, with the user's own modules as they now are."""

import os
import site
import sys
import threading
import warnings
from contextlib import ExitStack
from importlib import import_module
from types import ModuleType
from typing import Any

from csp.engine.errors import ModelError
from csp.parallel.job import Job

_registry_lock = threading.Lock()  # cloudpickle has one list of modules for all threads


def pickled(job: Job) -> bytes:
    """A worker that imported a module afresh would miss what was set in it since, and its
    objects would not be the ones in the model. So the user's modules are pickled by value."""
    cloudpickle = import_module("cloudpickle")
    with _registry_lock:
        try:
            return _with_own_modules(cloudpickle, job)
        except Exception as error:
            reason = str(error)
        try:
            parcel = bytes(cloudpickle.dumps(job))
        except Exception as error:
            raise ModelError(f"the model cannot be sent to other processes: {error}") from error
    message = (
        f"workers will import your modules afresh, and miss any change made to them since, "
        f"because they cannot be sent: {reason}"
    )
    warnings.warn(message, RuntimeWarning, stacklevel=2)
    return parcel


def _with_own_modules(cloudpickle: Any, job: Job) -> bytes:
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo:
        for module in _own_modules():
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(job))


def _own_modules() -> list[ModuleType]:
    """Those that are neither installed, nor Python's, nor ours."""
    folders = [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    installed = tuple(os.path.join(folder, "") for folder in folders)
    own = []
    for name, module in sys.modules.copy().items():
        if type(module) is ModuleType and module.__name__ == name:
            file = vars(module).get("__file__") or ""
            is_ours = name.partition(".")[0] in ("csp", "problems")
            if file.endswith(".py") and not file.startswith(installed) and not is_ours:
                own.append(module)
    return own
