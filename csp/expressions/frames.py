"""The running frames of a user's program, and what has been worked out about their functions."""

from __future__ import annotations

from functools import cached_property, lru_cache
from types import CodeType, FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from csp.expressions.bytecode import Listing
    from csp.expressions.suspects import Source, Suspect

MOST_FUNCTIONS = 500  # that are remembered at a time


class Function:
    """The findings about one function. It holds the code, so that no other code gets its `id`."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        # By the offsets of instructions:
        self.harmless: set[int] = set()  # those that hash variables for a good reason
        self.checked_calls: set[int] = set()  # those that rightly passed us a plain truth value
        self.measures: dict[int, list[Source]] = {}  # where the set that each makes is counted
        self.suspects: dict[Source, Suspect] = {}
        self.empty_look_ups = 0

    @cached_property
    def listing(self) -> Listing:
        from csp.expressions.bytecode import Listing

        return Listing(self.code)


FUNCTIONS: dict[int, Function] = {}  # by the `id` of the code, which is slow to hash


def function_of(frame: FrameType) -> Function:
    if (known := FUNCTIONS.get(id(frame.f_code))) is None:
        if len(FUNCTIONS) > MOST_FUNCTIONS:
            FUNCTIONS.clear()
        known = FUNCTIONS[id(frame.f_code)] = Function(frame.f_code)
    return known


def package_of(frame: FrameType) -> str:
    return _top_level(frame.f_globals.get("__name__"))


@lru_cache(maxsize=256)
def _top_level(module: str | None) -> str:
    return str(module).partition(".")[0]


def outside(frame: FrameType, package: str) -> FrameType:
    """The nearest frame, from this one outwards, that does not belong to a package."""
    while _top_level(frame.f_globals.get("__name__")) == package and frame.f_back is not None:
        frame = frame.f_back
    return frame
