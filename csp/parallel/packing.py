"""Pickles a job for other processes, and decides what of the user's modules goes with it."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType

import cloudpickle

from csp.parallel.by_value import ByValue
from csp.parallel.expectations import Survey
from csp.parallel.job import Job
from csp.parallel.own_modules import own_modules
from csp.parallel.replicas import Members

LOADING = ("__builtins__", "__loader__", "__spec__")  # entries of a module that are never sent

_registry_lock = threading.Lock()  # cloudpickle has one list of modules for all threads


def packed(job: Job) -> bytes:
    """Two pickles: what the job expects of a worker, and the job.

    A module goes whole, since code may compute the name of a member. But only the members that
    are mentioned count for the expectations, or an unused `main()` could have a job refused.
    """
    modules: list[ModuleType] = []

    def postpone(module: ModuleType) -> Members:
        modules.append(module)
        return {}, {}

    with _registered() as own:
        survey = Survey(own)
        pickler = ByValue(survey, postpone)
        pickler.dump(job)
        _survey_mentioned(pickler, modules)
        parcel = _with_modules(job, own) if modules else pickler.output.getvalue()
    if not own >= {module.__name__ for module in own_modules()}:
        return packed(job)  # an `import` inside one of its functions has loaded more
    return pickle.dumps(survey.expectations()) + parcel


@contextmanager
def _registered() -> Iterator[set[str]]:
    """Has cloudpickle send the user's modules by value. Gives their names."""
    with _registry_lock, ExitStack() as undo:
        before = cloudpickle.list_registry_pickle_by_value()
        for module in own_modules():
            if module.__name__ not in before:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        yield cloudpickle.list_registry_pickle_by_value()


def _survey_mentioned(pickler: ByValue, modules: list[ModuleType]) -> None:
    seen: set[int] = set()
    while mentioned := [
        member
        for module in modules
        for name, member in _all_members(module)[0].items()
        if name in pickler.survey.strings and id(member) not in seen
    ]:
        for member in mentioned:
            seen.add(id(member))
            with suppress(Exception):  # a member that cannot be pickled is refused only if used
                pickler.dump(member)


def _with_modules(job: Job, own: set[str]) -> bytes:
    def dumps(thing: object, select: Callable[[ModuleType], Members]) -> bytes:
        pickler = ByValue(Survey(own), select)
        pickler.dump(thing)
        return pickler.output.getvalue()

    def sifted(module: ModuleType) -> Members:
        members, unsent = _all_members(module)
        for name in list(members):
            try:
                dumps(members[name], lambda _: ({}, {}))
            except Exception as error:
                unsent[name] = str(error)
                del members[name]
        return members, unsent

    with suppress(Exception):  # trying each member alone is slow, and seldom needed
        return dumps(job, _all_members)
    return dumps(job, sifted)


def _all_members(module: ModuleType) -> Members:
    return {name: member for name, member in vars(module).items() if name not in LOADING}, {}
