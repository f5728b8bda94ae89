"""Tells the user's own modules from libraries, which a worker has too."""

import os
import site
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

OURS = ("csp", "problems")


def package_of(module: str) -> str:
    return module.partition(".")[0]


def own_modules() -> list[ModuleType]:
    """The loaded modules that are neither Python's, nor installed, nor ours."""
    loaded = [
        module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType and vars(module).get("__name__") == name
    ]
    compiled = {
        package_of(module.__name__)
        for module in loaded
        if (vars(module).get("__file__") or "").endswith(tuple(EXTENSION_SUFFIXES))
    }
    libraries = {*OURS, *sys.builtin_module_names, *compiled}
    own = {
        module.__name__
        for module in loaded
        if "." not in module.__name__
        and module.__name__ not in libraries
        and not _is_installed(module)
    }
    return [module for module in loaded if package_of(module.__name__) in own]


def _is_installed(package: ModuleType) -> bool:
    """Whether it is in one of Python's folders, or where an installer has left a record of it."""
    folders = [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages()]
    place = next(iter(vars(package).get("__path__") or [vars(package).get("__file__")]), None)
    if place is None:
        return package.__name__ in sys.stdlib_module_names
    if place.startswith(tuple(os.path.join(folder, "") for folder in folders)):
        return True
    path = Path(place).resolve()
    return any(
        line.startswith((f"{path.name}/", f"{path.name},"))
        for record in path.parent.glob("*.dist-info/RECORD")
        for line in record.read_text("utf-8").splitlines()
    )
