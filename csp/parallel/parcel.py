"""A job as bytes for other processes, with what it expects to find there."""

import pickle
from io import BytesIO
from typing import Any

from csp._override import override
from csp.engine.errors import ModelError
from csp.parallel.job import Job


def pickled(job: Job) -> bytes:
    from csp.parallel.packing import packed  # cloudpickle is slow to import

    try:
        return packed(job)
    except Exception as error:
        raise ModelError(f"the model cannot be sent to other processes: {error}") from error


class _Unpickler(pickle.Unpickler):
    @override
    def persistent_load(self, rebuilt: Any) -> Any:
        return rebuilt


def unpickled(parcel: bytes) -> Job:
    file = BytesIO(parcel)
    expectations = pickle.load(file)
    job: Job = _Unpickler(file).load()
    expectations.check()  # only now, since a library may add to another as it is imported
    return job
