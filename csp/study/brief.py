"""Shortens any value to a line of text, without reading all of a long list or a large cache."""

import reprlib
from collections import deque
from contextlib import suppress
from typing import Any

from csp.study.snapshots import MISSING, defines

_OTHER = reprlib.Repr()  # unlike `repr`, `reprlib` copes with a `__repr__` that raises
_OTHER.maxother = 60


class Mention(str):
    """Stands for an object in a snapshot. It compares as the object's name, and prints as the
    object itself if that has a `__repr__` of its own.
    """

    thing: object


def brief(value: Any, room: int = 120) -> str:
    text = _text(value, room)
    return text if len(text) <= room else f"{text[: room - 3]}..."


def _text(value: Any, room: int) -> str:
    """The value as text. What comes after the first `room` characters may be incomplete."""
    if isinstance(value, int):  # Python refuses to print one of thousands of digits
        bits = value.bit_length()
        return repr(value) if bits < 200 else f"<a number of {bits:,} bits>"
    if isinstance(value, Mention):
        return _text(value.thing, room) if defines(value.thing, "__repr__") else str(value)
    if isinstance(value, str):
        return "not set" if value is MISSING else repr(value[:room])
    if isinstance(value, list | deque):
        return f"[{_items(value, room)}]"
    if isinstance(value, tuple):
        return f"({_items(value, room)}{',' * (len(value) == 1)})"
    if isinstance(value, set | frozenset):
        members: Any = value
        with suppress(TypeError):
            members = sorted(value) if len(value) <= room else value
        return f"{{{_items(members, room)}}}" if value else "set()"
    if isinstance(value, dict):
        return f"{{{_items(value, room)}}}"
    if hasattr(type(value), "tolist") and type(listed := value.tolist()) is not type(value):
        return _text(listed, room)
    if not defines(value, "__repr__"):  # the default shows an address, which differs by run
        return f"<{type(value).__name__}>"
    return " ".join(_OTHER.repr(value).splitlines())


def _items(items: Any, room: int) -> str:
    parts = []
    for item in items:
        if room <= 0:
            break
        part = _text(item, room - 1)
        if isinstance(items, dict):
            part += f": {_text(items[item], room - 1)}"
        parts.append(part)
        room -= len(part) + 2
    return ", ".join(parts + ["..."] * (len(parts) < len(items)))
