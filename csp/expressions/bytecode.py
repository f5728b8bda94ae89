"""Reads a function's instructions, to tell what it does with a value, or what it returns.

Source text is missing at a prompt, but each instruction knows the span of text that it came from.
An operation's span contains those of its operands, which gives back the shape of a statement.
"""

from __future__ import annotations

import dis
import re
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any, NamedTuple

# Instructions that only prepare the one after them.
PREFIXES = {"PRECALL", "PUSH_NULL", "KW_NAMES", "EXTENDED_ARG", "TO_BOOL", "NOP", "NOT_TAKEN"}
# What an instruction does, by a pattern for its names in Python 3.11 to 3.14.
KINDS = {
    "constant": "LOAD_CONST|LOAD_SMALL_INT",
    "attribute": "LOAD_ATTR|LOAD_METHOD",
    "load": "LOAD_(FAST|NAME|GLOBAL|DEREF|CLOSURE)",
    "store": "STORE_(FAST|NAME|GLOBAL|DEREF)",
    "subscript": r"BINARY_SUBSCR|BINARY_OP\[\]",
    "put": "STORE_SUBSCR",
    "call": "CALL(?!_INTRINSIC)",
    "compare": "COMPARE_OP",
    "in": "CONTAINS_OP",
    "set": "BUILD_SET|SET_ADD|SET_UPDATE",
    "branch": "POP_JUMP",
    "return": "RETURN_VALUE",
}
LAZY_FLAGS = {"GENERATOR", "COROUTINE", "ASYNC_GENERATOR"}
KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()))


class Step(NamedTuple):
    kind: str
    argument: Any
    start: tuple[int, int]  # line and column
    end: tuple[int, int]

    def contains(self, other: Step) -> bool:
        return self.start <= other.start and other.end <= self.end


class Listing:
    """The steps of one function. A *place* is an index among them."""

    def __init__(self, code: CodeType) -> None:
        self.steps: list[Step] = []
        self._offsets: list[int] = []
        self._places: list[int] = []
        for each in dis.get_instructions(code):
            self._offsets.append(each.offset)
            self._places.append(len(self.steps))
            if each.opname not in PREFIXES:
                self.steps += _steps(each)

    def place_of(self, frame: FrameType) -> int:
        """The step that a frame of this function is running."""
        return self._places[bisect_right(self._offsets, frame.f_lasti) - 1]

    def around(self, place: int) -> list[int]:
        """A step, and the operations that its value goes into, from the inside out."""
        step, later = self.steps[place], range(place, len(self.steps))
        return [each for each in later if self.steps[each].contains(step)]

    def operands(self, place: int) -> list[int]:
        """The last step of each operand, in order. A call's first operand is its function."""
        found: list[int] = []
        for each in reversed(range(place)):
            if not self.steps[place].contains(self.steps[each]):
                break
            if not found or not self.steps[found[-1]].contains(self.steps[each]):
                found.append(each)
        return found[::-1]

    def first(self, place: int) -> int:
        """The step at which an operation begins: `a` in `a.b[c]`."""
        while operands := self.operands(place):
            place = operands[0]
        return place

    def name(self, place: int) -> str:
        """The function or attribute that a step uses, or else its kind."""
        step = self.steps[place]
        if step.kind == "call" and (operands := self.operands(place)):
            return str(self.steps[operands[0]].argument)
        return step.argument if step.kind == "attribute" else step.kind

    def loads(self, name: str, after: int) -> Iterator[int]:
        """The later steps that read a variable, until it is assigned again."""
        for place in range(after + 1, len(self.steps)):
            step = self.steps[place]
            if step.kind in ("load", "store") and step.argument == name:
                if step.kind == "store":
                    return
                yield place

    def value(self, place: int, frame: FrameType) -> Any:
        """What a step gave, if it only reads plain data, as `self.allowed[i]` does.

        Raises `LookupError` otherwise: nothing of the user's may run a second time.
        """
        kind, argument = self.steps[place][:2]
        if kind == "constant":
            return argument
        if kind == "load":
            return ChainMap(frame.f_locals, frame.f_globals)[argument]
        if kind == "attribute":
            owner = self.value(place - 1, frame)
            return owner if argument == "keys" else getattr(owner, "__dict__", {})[argument]
        if kind == "call" and self.name(place) in ("set", "frozenset", "keys"):
            return self.value(place - 1, frame)
        if kind == "subscript" and self.steps[place - 1].kind in ("constant", "load"):
            owner, key = self.value(place - 2, frame), self.value(place - 1, frame)
            if isinstance(owner, dict) and isinstance(key, int | str):
                return owner[key]
            if isinstance(owner, list | tuple) and isinstance(key, int):
                return owner[key]
        raise LookupError


def _steps(instruction: dis.Instruction) -> Iterator[Step]:
    name, argument = instruction.opname, instruction.argval
    line, last_line, column, last_column = (n or 0 for n in instruction.positions or [0] * 4)
    start, end = (line, column), (last_line, last_column)
    if "FAST" in name and isinstance(argument, tuple):  # two in one, with the span of the first
        first, second = re.findall("load|store", name.lower())
        yield Step(first, argument[0], start, end)
        yield Step(second, argument[1], end, (last_line, last_column + 1))
    else:
        match = KIND.match(name + instruction.argrepr)
        yield Step((match and match.lastgroup) or "other", argument, start, end)


def is_generator(code: CodeType) -> bool:
    names = dis.COMPILER_FLAG_NAMES.items()
    return any(code.co_flags & flag for flag, name in names if name in LAZY_FLAGS)


def is_never_true(code: CodeType) -> bool:
    """Whether a function may return None, and can otherwise only return False."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    results = []
    for before, step in pairwise(steps):
        if step.opname == "RETURN_CONST":
            results.append(step.argval)
        elif step.opname == "RETURN_VALUE":
            if before.opname != "LOAD_CONST" or step.is_jump_target:
                return False
            results.append(before.argval)
    return None in results and not any(results)
