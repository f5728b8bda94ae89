"""The state of libraries that changes what they compute, and that no argument shows."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any, NamedTuple

NUMPY_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}
DECIMAL_FIELDS = ("prec", "rounding", "Emin", "Emax", "capitals", "clamp")


class ThreadSettings(NamedTuple):
    """The settings that each thread has for itself. A worker adopts the driver's for a task."""

    decimal_context: Any = None
    numpy_errors: dict[str, str] | None = None

    @classmethod
    def current(cls) -> ThreadSettings:
        decimal, numpy = sys.modules.get("decimal"), sys.modules.get("numpy")
        return cls(
            decimal.getcontext().copy() if decimal else None, numpy.geterr() if numpy else None
        )

    @contextmanager
    def applied(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.decimal_context is not None:
                stack.enter_context(import_module("decimal").localcontext(self.decimal_context))
            # NumPy is slow to import, and starts with its defaults anyway.
            errors = self.numpy_errors
            if errors is not None and (errors != NUMPY_DEFAULTS or "numpy" in sys.modules):
                stack.enter_context(import_module("numpy").errstate(**errors))
            yield


def described(libraries: Container[str]) -> dict[str, str]:
    """The settings of these libraries. Checkpoints store the names and values: never reword one."""
    found: dict[str, object] = {}
    if "decimal" in libraries:
        context = import_module("decimal").getcontext()
        found |= {f"the decimal context's {key}": getattr(context, key) for key in DECIMAL_FIELDS}
        traps = sorted(signal.__name__ for signal, is_set in context.traps.items() if is_set)
        found["the decimal context's list of traps"] = traps
    if "numpy" in libraries:
        numpy = import_module("numpy")
        found["NumPy's version"] = numpy.__version__
        found |= {f"NumPy's error state for {key!r}": how for key, how in numpy.geterr().items()}
    if "calendar" in libraries:
        found["calendar's first weekday"] = int(import_module("calendar").firstweekday())
    return {name: str(value) for name, value in found.items()}
