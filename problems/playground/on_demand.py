"""Installs a wheel when it is first imported, so that only those who use NumPy wait for it."""

import hashlib
import importlib
import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

WHEEL_NAMES = {"bs4": "beautifulsoup4"}  # for modules that are not named as their wheel is


class WheelFinder:
    """For the end of `sys.meta_path`. `wheels` gives each module's address and hash."""

    def __init__(
        self,
        wheels: Mapping[str, Sequence[str]],
        download: Callable[[str, str], bytes],
        folder: str,
    ) -> None:
        self.wheels, self.download, self.folder = wheels, download, folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (project := WHEEL_NAMES.get(name, name)) not in self.wheels:
            return None
        address, sha256 = self.wheels[project]
        data = self.download(name, address)
        if hashlib.sha256(data).hexdigest() != sha256:
            fault = "is not the expected file" if data else "could not be downloaded"
            raise ImportError(f"{name} is needed, but {address} {fault}")
        with zipfile.ZipFile(io.BytesIO(data)) as wheel:
            wheel.extractall(self.folder)
        importlib.invalidate_caches()
        return PathFinder.find_spec(name, [self.folder])
