"""Lets a package export names whose modules are imported on first use, so that it loads quickly."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any


def export_lazily(namespace: dict[str, Any], homes: Mapping[str, str]) -> None:
    """`namespace` is the package's `globals()`. `homes` gives each name's module, inside it."""
    package = namespace["__name__"]

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(f"{package}.{homes[name]}"), name)
        return namespace[name]

    namespace["__getattr__"] = load
    namespace["__dir__"] = lambda: namespace["__all__"]
