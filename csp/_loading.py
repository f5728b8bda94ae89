"""Decides between the compiled engine and its source, and says so when only the source is there."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, SourceFileLoader
from types import ModuleType


class SourceFirst:
    """Imports this project's `.py` files even where a compiled twin stands beside them."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(("csp.", "problems.")):
            return None
        for folder in path or ():
            source = os.path.join(folder, name.rpartition(".")[2] + ".py")
            if os.path.isfile(source):
                spec = ModuleSpec(name, SourceFileLoader(name, source), origin=source)
                spec.has_location = True
                return spec
        return None


def _load() -> bool:
    if os.environ.get("UNCHOOSE_INTERPRETED", "0") not in ("", "0"):
        sys.meta_path.insert(0, SourceFirst())
        return False
    folder = os.path.dirname(__file__)
    library = os.path.join(folder, "_native__mypyc")
    if any(os.path.exists(library + suffix) for suffix in EXTENSION_SUFFIXES):
        return True
    warnings.warn(
        f"unchoose is running interpreted, which is slow: {folder} holds no compiled engine. "
        "Either no working C compiler was found when it was installed (install one, then "
        "reinstall), or this is a checkout that was not built with `pip install -e .`. "
        "UNCHOOSE_INTERPRETED=1 silences this warning.",
        RuntimeWarning,
        stacklevel=2,
    )
    return False


COMPILED = _load()
