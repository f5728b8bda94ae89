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
from functools import cached_property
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
    "slice": "BUILD_SLICE|BINARY_SLICE",
    "put": "STORE_SUBSCR",
    "operator": "BINARY_OP",
    "not": "UNARY_NOT",
    "format": "FORMAT_",
    "call": "CALL(?!_INTRINSIC)",
    "compare": "COMPARE_OP",
    "in": "CONTAINS_OP",
    "set": "BUILD_SET|SET_ADD|SET_UPDATE",
    "branch": "POP_JUMP",
    "return": "RETURN_VALUE|YIELD_VALUE",
}
# Calls whose result keeps what their argument said, so that following a value goes on past them.
SUMMARIES = {"len", "sum", "all", "any", "min", "max", "int", "bool", "list", "append", "values"}
LITERAL_MAKERS = ("set", "frozenset", "range")
LAZY_FLAGS = {"GENERATOR", "COROUTINE", "ASYNC_GENERATOR"}
KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()))


class Step(NamedTuple):
    """An instruction, with the span of source text that it came from."""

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
        self._code = code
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

    def kind(self, place: int) -> str:
        return self.steps[place].kind if place < len(self.steps) else "other"

    def is_condition(self, place: int) -> bool:
        """Whether a step's value only decides a jump, as that of an `if` does."""
        return self.kind(place + 1) == "branch"

    @cached_property
    def returns_truths(self) -> bool:
        """Whether the function has both a `return True` and a `return False`."""
        results = _constant_results(self._code)
        return all(any(result is truth for result in results) for truth in (True, False))

    def around(self, place: int) -> list[int]:
        """A step, and the operations whose text contains its own, from the inside out."""
        step, later = self.steps[place], range(place, len(self.steps))
        return [each for each in later if self.steps[each].contains(step)]

    def consumers(self, place: int) -> list[int]:
        """Those of `around` that get the step's value, until it decides a jump or is printed."""
        found = []
        for each in self.around(place):
            found.append(each)
            if self.is_condition(each) or self.kind(each + 1) == "format":
                break
        return found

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

    def collection(self, look_up: int) -> int | None:
        """The step of `c` in `k in c`, `c[k]`, `c.get(k)` or `contains(c, k)`."""
        if self.kind(look_up) == "in":
            return look_up - 1
        if len(operands := self.operands(look_up)) < 2:
            return None
        if self.name(look_up) == "contains":
            return operands[1]
        return operands[0] - 1 if self.kind(look_up) == "call" else operands[0]

    def key(self, look_up: int) -> int:
        """The step of `k` in `k in c`, `c[k]` or `c.get(k)`."""
        operands = self.operands(look_up)
        return operands[0] if self.kind(look_up) == "in" else operands[:2][-1]

    def unsliced(self, place: int) -> int:
        """The step of `xs` in `xs[1:]`. Any other step stays as it is."""
        before = self.steps[place - 1]
        is_by_slice = before.kind == "slice" or isinstance(before.argument, slice)
        is_slice = self.kind(place) == "slice" or (self.kind(place) == "subscript" and is_by_slice)
        return self.operands(place)[0] if is_slice else place

    def is_literal(self, place: int) -> bool:
        """Whether an operation reads nothing but constants, as `set(range(3))` does."""
        steps = self.steps[self.first(place) : place + 1]
        names = (step.argument for step in steps if step.kind == "load")
        has_constants = any(step.kind == "constant" for step in steps)
        return has_constants and all(name in LITERAL_MAKERS for name in names)

    def is_filled_later(self, place: int) -> bool:
        """Whether the collection that a step reads gains keys further on in the function."""
        name = self.steps[self.first(place)].argument
        return any(
            self.steps[self.first(each)].argument == name
            for each, step in enumerate(self.steps[place:], place)
            if step.kind == "put"
            or (step.kind == "attribute" and step.argument in ("add", "setdefault", "update"))
            or (step.kind == "operator" and step.argument == "|=")
        )

    def later_loads(self, place: int) -> Iterator[int]:
        """Where a step's value is read again, if its statement stores it or a summary of it."""
        consumers = self.consumers(place)
        calls = [each for each in consumers[1:] if self.kind(each) == "call"]
        if not SUMMARIES.issuperset(map(self.name, calls)):
            return
        if calls and self.name(calls[-1]) == "append":
            yield from self.loads(self.steps[self.first(calls[-1])].argument, calls[-1])
        for each in consumers:
            if self.kind(each + 1) == "store":
                yield from self.loads(self.steps[each + 1].argument, each + 1)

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
    span = instruction.positions or dis.Positions()
    line, last_line = span.lineno or 0, span.end_lineno or 0
    column, last_column = span.col_offset or 0, span.end_col_offset or 0
    if span.col_offset is None:  # as under `python -X no_debug_ranges`: it is part of nothing
        line = last_line = -instruction.offset
    start, end = (line, column), (last_line, last_column)
    if "FAST" in name and isinstance(argument, tuple):  # 3.13 joins two, under one span
        first, second = re.findall("load|store", name.lower())
        yield Step(first, argument[0], start, end)
        yield Step(second, argument[1], end, (last_line, last_column + 1))
    else:
        match = KIND.match(name + instruction.argrepr)
        kind = (match and match.lastgroup) or "other"
        yield Step(kind, instruction.argrepr if kind == "operator" else argument, start, end)


def is_generator(code: CodeType) -> bool:
    names = dis.COMPILER_FLAG_NAMES.items()
    return any(code.co_flags & flag for flag, name in names if name in LAZY_FLAGS)


def is_never_true(code: CodeType) -> bool:
    """Whether a function may return None, and can otherwise only return False."""
    results = _constant_results(code)
    return None in results and not any(results)


def _constant_results(code: CodeType) -> list[Any]:
    """What each `return` of a function gives, with `...` for a result that is computed."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    returns = {step.offset for step in steps if step.opname == "RETURN_VALUE"}
    results = []
    for before, step in pairwise(steps):
        if step.opname == "RETURN_CONST":
            results.append(step.argval)
        elif step.offset in returns or (step.opcode in dis.hasjrel and step.argval in returns):
            # The value comes from the instruction before, unless a jump may also lead here.
            is_direct = step.offset in returns or (
                step.opname == "JUMP_FORWARD" and not step.is_jump_target
            )
            results.append(before.argval if is_direct and before.opname == "LOAD_CONST" else ...)
    return results
