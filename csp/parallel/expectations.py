"""What a job takes from a worker's own process: libraries, the environment and the folder.

Those cannot be sent, and are not ours to change. So the driver notes what it finds in them, and a
worker that finds something else refuses the job.
"""

import hashlib
import inspect
import os
import platform
import sys
from collections.abc import Iterator
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from csp.engine.errors import ModelError
from csp.parallel import settings
from csp.parallel.bytecode import uses_of
from csp.parallel.own_modules import OURS, package_of

Path = tuple[str, ...]  # a module's name, and then attributes
PLAIN = (bool, int, float, complex, str, bytes, range, type(None))
# Names whose use in the user's code shows what it reads.
ENVIRONMENT = {"environ", "getenv"}
MODULES = {"import_module", "__import__", "modules"}
FOLDER = {"getcwd", "cwd"}
FILES = {"open", "read_text", "read_bytes", "load", "loadtxt", "read_csv", "connect", "exists"}


class Expectations(NamedTuple):
    values: dict[Path, str]
    libraries: set[str]
    settings: dict[str, str]
    variables: dict[str, str]  # of the environment
    folder: tuple[str, str] | None  # with its host, since other machines have other folders

    def check(self) -> None:
        for path, expected in self.values.items():
            _compare(".".join(path), expected, _sketch(_find(path)))
        for name, found in settings.described(self.libraries).items():
            _compare(name, self.settings[name], found)
        for name, expected in self.variables.items():
            _compare(f"the environment variable {name}", expected, _variable(name))
        if self.folder is not None and self.folder[1] == platform.node():
            _compare("the working directory", self.folder[0], os.getcwd())


class Survey:
    """Collects a job's strings, functions, classes and modules as they are pickled.

    From those it works out the `Expectations`: which parts of libraries the user's code can reach.
    """

    def __init__(self, own: set[str]) -> None:
        self.own = own  # the names of the modules that are sent
        self.strings: set[str] = set()
        self.names: set[str] = set()  # of the globals and attributes in the code that is sent
        self.named: list[Any] = []  # the libraries' modules, classes and functions that it reaches
        self._met: set[int] = set()

    def is_own(self, module: str) -> bool:
        return module in self.own or module == "__main__"

    def add_sent(self, function: FunctionType) -> None:
        names = set(uses_of(function.__code__).names())
        self.names |= names
        if names & MODULES and (sought := self.own.intersection(function.__code__.co_consts)):
            raise ModelError(f"a worker cannot look up your module: write `import {min(sought)}`")

    def add_named(self, thing: Any) -> None:
        if issubclass(type(thing), ModuleType | type | FunctionType) and id(thing) not in self._met:
            home = _home(thing)
            if home in sys.modules and not self.is_own(home) and package_of(home) not in OURS:
                self._met.add(id(thing))
                self.named.append(thing)

    def expectations(self) -> Expectations:
        values = {}
        self.add_named(sys.modules["builtins"])
        for thing in self.named:  # `add_named` extends this list during the loop
            for path in [(package_of(_home(thing)), "__version__"), *self._paths(thing)]:
                if (sketch := _sketch(found := _find(path))) is not None:
                    values[path] = sketch
                is_helper = type(thing) is type(found) is FunctionType and _are_kin(found, thing)
                if is_helper or isinstance(thing, ModuleType):
                    self.add_named(found)
        values.pop(("sys", "path"), None)  # it always differs, and the user's modules are sent
        libraries = {package_of(_home(thing)) for thing in self.named}
        words = filter(str.isidentifier, self.strings if self.names & ENVIRONMENT else ())
        variables = {word: _variable(word) for word in words}
        folder = (os.getcwd(), platform.node()) if self._reads_folder() else None
        return Expectations(values, libraries, settings.described(libraries), variables, folder)

    def _paths(self, thing: Any) -> Iterator[Path]:
        """The members of a library to compare. Private data is left out: it is mostly caches."""
        home = _home(thing)
        if isinstance(thing, ModuleType):
            yield from ((home, name) for name in self.names & vars(thing).keys() if name[0] != "_")
        elif isinstance(thing, type):
            for name, member in vars(thing).items():
                is_operator = name.startswith("__") and isinstance(member, FunctionType)
                if is_operator or (
                    name[0] != "_" and (name in self.names or type(member) in PLAIN)
                ):
                    yield home, *thing.__qualname__.split("."), name
        elif package_of(home) not in sys.stdlib_module_names:
            for name, *steps in uses_of(thing.__code__).paths:
                found = _find((home, name))
                if isinstance(found, ModuleType) and not _are_kin(found, thing):
                    continue
                for path in [(home, name), (home, name, *steps)]:
                    is_public = not any(step[0] == "_" for step in path[1:])
                    if is_public or isinstance(_find(path), FunctionType):
                        yield path

    def _reads_folder(self) -> bool:
        """Whether the code asks for the working directory, or may open a file that is there."""
        relative = (text for text in self.strings if not os.path.isabs(text))
        opens_file = self.names & FILES and any(map(os.path.isfile, relative))
        return bool(opens_file or self.names & FOLDER)


def _home(thing: Any) -> str:
    """The name of a module, or of the one in which a function or class was written."""
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__"))
    return str(thing.__name__ if isinstance(thing, ModuleType) else thing.__module__)


def _are_kin(one: Any, other: Any) -> bool:
    return package_of(_home(one)) == package_of(_home(other))


def _find(path: Path) -> Any:
    """The object at a path, or `...` if there is none. No property is run on the way."""
    found = import_module(path[0])
    for step in path[1:]:
        found = inspect.getattr_static(found, step, ...)
    return found


def _sketch(thing: Any, depth: int = 3) -> str | None:
    """A text that is alike in any process: plain data in full, code by its name, or else None."""
    kind = type(thing)
    if kind in PLAIN:
        return repr(thing)
    if kind is FunctionType:  # its code has its true name, whatever `functools.wraps` has set
        return f"the function {_home(thing)}.{thing.__code__.co_qualname}"
    if kind in (tuple, list, set, frozenset, dict) and depth:
        parts = [_sketch(part, depth - 1) for part in (thing.items() if kind is dict else thing)]
        if None in parts:
            return None
        texts = map(str, parts)
        return f"[{', '.join(texts if kind in (tuple, list) else sorted(texts))}]"
    if callable(thing):
        return f"the {kind.__name__} {getattr(thing, '__name__', '')}"
    return None


def _variable(name: str) -> str:
    """An environment variable's value as a digest, since it may be a secret."""
    if name not in os.environ:
        return "not set"
    return f"set (digest {hashlib.sha256(os.fsencode(os.environ[name])).hexdigest()[:12]})"


def _compare(name: str, expected: str, found: str | None) -> None:
    if found != expected:
        raise ModelError(
            f"a worker could give another answer, since {name} is {expected:.100} here but "
            f"{found or 'something else':.100} there. Make the two alike, or read it beforehand "
            "and let the constraint use the result"
        )
