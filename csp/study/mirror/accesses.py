"""What each instruction of a function reads and writes.

This reads bytecode, since a function that was typed at a prompt has no source. It runs the
instructions once, on a stack of expressions. Any instruction that it does not know is taken to
read all its operands.
"""

from __future__ import annotations

import dis
import sys
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from types import CodeType
from typing import NamedTuple

from csp.study.mirror.expressions import Expression

OTHER, NULL = Expression("other"), Expression("null")
MEMBER_METHODS = {"add", "remove", "discard"}
CHANGING_METHODS = MEMBER_METHODS | {
    *("append", "appendleft", "extend", "extendleft", "insert", "pop", "popleft", "popitem"),
    *("clear", "update", "setdefault", "subtract", "sort", "reverse", "rotate", "fill"),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
}
CHANGING_FUNCTIONS = {"heappush", "heappop", "insort", "shuffle"}
COPYING = {"copy", "deepcopy", "list", "tuple", "set", "frozenset", "sorted", "join", "str"}
# Beginnings of the names of instructions that leave the operands alone, or that give no result.
IDLE = ("PRECALL", "KW_NAMES", "RESUME", "NOP", "NOT_TAKEN", "EXTENDED", "MAKE_CELL", "COPY_FREE")
NO_RESULT = ("POP_", "JUMP", "STORE_", "DELETE_", "END_", "LIST_APPEND", "LIST_EXTEND", "SET_")
ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


class Read(NamedTuple):
    """`how` is value, member, take, size, argument, alias, or order (against no constant)."""

    target: Expression
    how: str
    other: Expression = OTHER  # the member that is looked for, or the function that is called


class Write(NamedTuple):
    """`how` is store, augment (from the old value), delete, or the name of a method."""

    target: Expression
    how: str
    value: Expression
    line: int


@lru_cache(maxsize=256)
def accesses(code: CodeType) -> Accesses:
    return Accesses(code)


def _constant(value: object) -> Expression:
    if isinstance(value, slice):  # as Python 3.14 compiles `path[:]`
        ends = (value.start, value.stop, value.step)
        return Expression("slice", None, tuple(map(_constant, ends)))
    return Expression("constant", value)


class Accesses:
    def __init__(self, code: CodeType) -> None:
        self.reads: dict[int, list[Read]] = defaultdict(list)  # by the instruction's offset
        self.writes: dict[int, list[Write]] = defaultdict(list)
        self.calls: dict[int, list[Expression]] = {}  # the arguments
        self.loops: list[range] = []
        self.sources: dict[str, set[str]] = defaultdict(set)  # what each local is computed from
        self.loop_variables: set[str] = set()
        self.skips: list[range] = []  # the instructions that an `if` may jump over
        self.tested: set[str] = set()  # the names that are compared by == or >=, but not with 0
        self.tested_for_zero: set[str] = set()
        self._cells = {*code.co_cellvars, *code.co_freevars}
        self._stack: list[Expression] = []
        self._lines: dict[int, int] = {}
        self._at = self._line = self._operator_at = 0
        at_target: dict[int, list[Expression]] = {}
        previous = ""
        for each in dis.get_instructions(code):
            if previous.startswith(ENDS):
                self._stack = at_target.get(each.offset, [])
            if previous != "EXTENDED_ARG":  # a tracer may hear only of an instruction's prefix
                self._at = each.offset
            self._line = (each.positions and each.positions.lineno) or self._line
            self._lines[self._at] = self._line
            if each.opcode in dis.hasjrel:
                effect = dis.stack_effect(each.opcode, each.arg, jump=True)
                at_target[each.argval] = [*self._stack, OTHER][: len(self._stack) + effect]
                if each.argval < each.offset and "NO_INTERRUPT" not in each.opname:
                    self.loops.append(range(each.argval, each.offset))
                elif "_IF_" in each.opname:
                    self.skips.append(range(each.offset, each.argval))
            self._run(each)
            previous = each.opname
        self.loop_starts = {loop.start for loop in self.loops}
        self.offsets = {*self.reads, *self.writes, *self.loop_starts}  # where anything happens
        self.words = {*code.co_names, *code.co_varnames, *self._cells}
        own = {*code.co_varnames, *code.co_cellvars}
        self.writes_outside = any(
            write.how != "store" or write.target.kind != "name" or write.target.detail not in own
            for write in chain(*self.writes.values())
        )

    def origins(self, expression: Expression) -> set[str]:
        """The names in an expression, and those that they were computed from."""
        names = expression.names()
        while more := set().union(*(self.sources.get(name, ()) for name in names)) - names:
            names |= more
        return names

    def uses(self, target: Expression, until: int = sys.maxsize) -> set[str]:
        """What the code up to an offset does with a container: "copy", "member", "pop", etc."""
        writes = chain(*(writes for at, writes in self.writes.items() if at < until))
        uses = {write.how for write in writes if write.target == target}
        for read in chain(*(reads for at, reads in self.reads.items() if at < until)):
            if read.target == target and read.how == "argument":
                uses.add("copy" if read.other.detail in COPYING else read.other.detail)
            elif read.target == target:
                uses.add(read.how)
            elif read.target.parts[:1] == (target,) and read.target.parts[-1].kind == "slice":
                uses.add("copy")
        return uses

    def arguments_at(self, offset: int) -> list[Expression]:
        """A waiting frame's offset may lie a little past its call."""
        return self.calls.get(max((at for at in self.calls if at <= offset), default=0), [])

    def _is_cell(self, names: str | tuple[str, ...]) -> bool:
        return not self._cells.isdisjoint([names] if isinstance(names, str) else names)

    def _pop(self, count: int) -> list[Expression]:
        return [self._stack.pop() if self._stack else OTHER for _ in range(count)][::-1]

    def _read(self, target: Expression, how: str = "value", other: Expression = OTHER) -> None:
        if target.kind in ("name", "attribute", "item"):
            self.reads[self._at].append(Read(target, how, other))

    def _compute(self, kind: str, parts: list[Expression], detail: object = None) -> None:
        for part in parts:
            self._read(part)
        self._stack.append(Expression(kind, detail, tuple(parts)))

    def _run(self, each: dis.Instruction) -> None:
        name, stack, argument = each.opname, self._stack, each.arg or 0
        effect = dis.stack_effect(each.opcode, each.arg, jump=False)
        if name.startswith(IDLE):
            return
        if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            stack.append(_constant(each.argval))
        elif name.startswith(("STORE_", "DELETE_")):
            self._store(each)
        elif name == "LOAD_FAST_AND_CLEAR" or ("LOAD_FAST" in name and self._is_cell(each.argval)):
            stack += [OTHER] * effect  # a variable is saved, or put into a closure
        elif name.startswith(("FORMAT_", "CONVERT_VALUE")):
            self._read(self._pop(1 - effect)[0], "value", Expression("name", "print"))
            stack.append(OTHER)
        elif name.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")):
            names = each.argval if isinstance(each.argval, tuple) else (each.argval,)
            stack += [Expression("name", word) for word in names] + [NULL] * (effect - len(names))
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            has_null = stack[-1:] == [NULL]  # which was pushed with a module, for a call
            owner = self._pop(1 + has_null)[0]
            stack += [Expression("attribute", each.argval, (owner,))] + [NULL] * (effect + has_null)
        elif name == "PUSH_NULL":
            stack.append(NULL)
        elif name == "COPY" and argument <= len(stack):
            stack.append(stack[-argument])
        elif name == "SWAP" and argument <= len(stack):
            stack[-1], stack[-argument] = stack[-argument], stack[-1]
        elif name in ("BINARY_SUBSCR", "BINARY_SLICE") or each.argrepr == "[]":
            stack.append(self._item(is_slice=name == "BINARY_SLICE"))
        elif name == "BINARY_OP":
            self._operator_at = self._at
            self._compute("operator", self._pop(2), each.argrepr)
        elif name in ("BUILD_TUPLE", "BUILD_SLICE"):
            self._compute(name.removeprefix("BUILD_").lower(), self._pop(argument))
        elif name in ("CALL", "CALL_KW"):
            self._call(self._pop(argument + 2 + (name == "CALL_KW"))[: argument + 2])
        elif name in ("CONTAINS_OP", "COMPARE_OP"):
            left, right = self._pop(2)
            self._compare(left, right, "in" if name == "CONTAINS_OP" else each.argval)
        elif name in ("RETURN_VALUE", "POP_TOP"):
            self._pop(1)
        elif name == "FOR_ITER":
            stack.append(Expression("other", "loop"))
        elif name == "UNPACK_SEQUENCE":
            self._compute("other", parts := self._pop(1), parts[0].detail)
            stack += stack[-1:] * effect
        elif name.startswith(NO_RESULT):
            for operand in self._pop(-effect):
                self._read(operand)
        else:
            self._compute("other", self._pop(1 - effect))
            stack += [OTHER] * (effect - 1)

    def _item(self, *, is_slice: bool) -> Expression:
        if is_slice:
            self._compute("slice", self._pop(2))
        holder, index = self._pop(2)
        self._read(index)
        return Expression("item", None, (holder, index))

    def _compare(self, left: Expression, right: Expression, sign: str) -> None:
        if sign == "in":
            self._read(left)
            self._read(right, "member", left)
        else:
            is_order = sign[0] in "<>" and "constant" not in (left.kind, right.kind)
            for side in (left, right):
                self._read(side, "order" if is_order else "value")
            if sign in ("==", ">="):
                is_zero = Expression("constant", 0) in (left, right)
                tested = self.tested_for_zero if is_zero else self.tested
                tested |= left.names() | right.names()
        self._stack.append(Expression("other", "test", (left, right)))

    def _call(self, operands: list[Expression]) -> None:
        function, *arguments = [each for each in operands if each is not NULL] or [OTHER]
        self.calls[self._at] = arguments
        word, first = function.detail, arguments[0] if arguments else OTHER
        if word in CHANGING_FUNCTIONS:
            self.writes[self._at].append(Write(first, word, OTHER, self._line))
        elif function.kind == "attribute" and word in CHANGING_METHODS:
            self.writes[self._at].append(Write(function.parts[0], word, first, self._line))
            if word in ("pop", "popleft", "remove"):  # they fail if the item has gone
                self._read(function.parts[0], "take", first)
        elif function.kind == "attribute":
            how = "member" if word == "get" else "argument"
            self._read(function.parts[0], how, first if word == "get" else function)
        for each in arguments[word in CHANGING_FUNCTIONS :]:
            self._read(each, "size" if word == "len" else "argument", function)
        self._stack.append(Expression("call", word, (function, *arguments)))

    def _store(self, each: dis.Instruction) -> None:
        verb, _, where = each.opname.partition("_")
        if isinstance(each.argval, tuple):  # two instructions in one
            first, second = (Expression("name", word) for word in each.argval)
            self._assign(first, *self._pop(1))
            if "LOAD" in where:
                self._stack.append(second)
            else:
                self._assign(second, *self._pop(1))
            return
        if where in ("SUBSCR", "SLICE"):
            target = self._item(is_slice=where == "SLICE")
        elif where == "ATTR":
            target = Expression("attribute", each.argval, tuple(self._pop(1)))
        else:
            target = Expression("name", each.argval)
        if verb == "DELETE":
            self.writes[self._at].append(Write(target, "delete", OTHER, self._line))
        else:
            self._assign(target, *self._pop(1))

    def _assign(self, target: Expression, value: Expression) -> None:
        selves = [target, *target.parts[:1]] if target.kind == "item" else [target]
        inside = [part for part in value.walk() if part is not value]
        looked_up = [part.parts[0] for part in inside if part.detail == "get" and part.parts]
        is_update = target in inside or selves[-1] in looked_up
        if is_update:  # `count += 1` reads the count only to add to it
            for at, reads in self.reads.items():
                if self._lines[at] == self._line:
                    reads[:] = [read for read in reads if read.target not in selves]
        if target.kind == "name":
            self.sources[target.detail] |= value.names()
            if value.kind == "other" and value.detail == "loop":
                self.loop_variables.add(target.detail)
        self._read(value, "alias")
        write = Write(target, "augment" if is_update else "store", value, self._line)
        # `path += [x]` has changed the list by the time that it is stored.
        is_in_place = value.kind == "operator" and value.detail.endswith("=")
        self.writes[self._operator_at if is_in_place else self._at].append(write)
