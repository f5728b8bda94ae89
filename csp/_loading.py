"""Decides between the compiled engine and its source, and says so when only the source is there.

Most modules are imported when they are first needed, often in the middle of a search. An exception
from a signal's handler would leave a compiled one broken for good, be it ours or NumPy's. So
signals wait while one of this project's modules is imported, with all that it imports in turn.
Another library is therefore imported at the top of one of our modules, or under `signals_held`.
"""

import os
import sys
import warnings
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    ModuleSpec,
    SourceFileLoader,
)
from types import ModuleType

from csp._collector import collector_paused
from csp._override import override
from csp._signals import signals_held


class FromSource(SourceFileLoader):
    @override
    def exec_module(self, module: ModuleType) -> None:
        with signals_held(), collector_paused():  # an import, like a build, leaves no garbage
            super().exec_module(module)


class SourceFinder:
    """Finds this project's `.py` files."""

    def __init__(self, *, yields_to_extensions: bool) -> None:
        self.yields_to_extensions = yields_to_extensions

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(("csp.", "problems.")):
            return None
        for folder in path or ():
            stem = os.path.join(folder, name.rpartition(".")[2])
            if self.yields_to_extensions and os.path.isfile(stem + EXTENSION_SUFFIXES[0]):
                return None
            for source in (stem + ".py", os.path.join(stem, "__init__.py")):
                if os.path.isfile(source):
                    spec = ModuleSpec(name, FromSource(name, source), origin=source)
                    spec.has_location = True
                    spec.submodule_search_locations = None if source == stem + ".py" else [stem]
                    return spec
        return None


class FromLibrary(ExtensionFileLoader):
    """Finds and starts the compiled modules, which `setup.py` puts into one library."""

    def __init__(self, path: str) -> None:
        super().__init__("csp._starter", path)  # a second module in the same file
        self.capsules = vars(import_module("csp._engine__mypyc"))

    @cached_property
    def starter(self) -> ModuleType:
        return super().create_module(ModuleSpec(self.name, self, origin=self.path))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if _capsule_name(name) not in self.capsules:
            return None
        return ModuleSpec(name, self, origin=self.path)

    @override
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        with signals_held():
            module: ModuleType = self.starter.start(self.capsules[_capsule_name(spec.name)])
        return module


def _capsule_name(module: str) -> str:
    return "init_" + module.replace("___", "___3_").replace(".", "___")


def _load() -> bool:
    folder = os.path.dirname(__file__)
    library = os.path.join(folder, "_engine__mypyc" + EXTENSION_SUFFIXES[0])
    is_declined = os.environ.get("UNCHOOSE_INTERPRETED", "0") not in ("", "0")
    is_compiled = not is_declined and os.path.exists(library)
    sys.meta_path.insert(0, SourceFinder(yields_to_extensions=is_compiled))
    if is_compiled:
        sys.meta_path.insert(0, FromLibrary(library))
        return True
    if not is_declined and sys.platform != "emscripten":  # in a browser no compiler would help
        warnings.warn(
            f"unchoose is running interpreted, which is slow: {folder} holds no compiled engine. "
            "It was installed with UNCHOOSE_NO_COMPILE=1 or without a working C compiler, or it is "
            "a checkout that was not built. To compile it, install it again (in a checkout, "
            "`pip install -e .`). UNCHOOSE_INTERPRETED=1 silences this warning.",
            RuntimeWarning,
            stacklevel=2,
        )
    return False


COMPILED = _load()
