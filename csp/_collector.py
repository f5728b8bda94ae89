"""Keeps Python's garbage collector out of the way while a large model is built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building frees nothing, so collecting meanwhile only walks a large model over and over."""
    was_enabled = gc.isenabled()
    try:
        if was_enabled:  # if another thread has paused it, that one may just have resumed it
            gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()
