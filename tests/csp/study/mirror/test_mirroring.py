"""`@study.mirrored` on what students write."""

import functools
import inspect
import logging
import operator
import pickle
import random
import re
import sys
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, count, permutations
from types import ModuleType

import numpy as np
import pytest

from csp import study
from csp.study.mirror import calls, mirroring
from csp.study.mirror.boards import find_queens
from csp.study.mirror.differences import changed, difference
from csp.study.mirror.reach import Reach
from tests.csp.study.mirror import textbook

PROGRAMS = [
    "queens_with_sets",
    "queens_with_helpers",
    "queens_yielded",
    "subsets",
    "permutations_with_flags",
    "permutations_by_swapping",
    "sudoku",
]


def left_by(function, *args):
    """The differences that one call makes, in words."""
    arguments = inspect.signature(function).bind(*args).arguments
    before = Reach(function, arguments, set(), set())
    function(*args)
    after = Reach(function, arguments, set(), set(), before)
    keys = changed(before, after)
    return [difference("".join(key), before.copies[key], after.copies[key]) for key in keys]


def caught(function, *args):
    with pytest.raises(study.AuditError) as error:
        function(*args)
    return error.value


def test_right_programs_give_their_answers():
    boards = [
        p
        for p in permutations(range(5))
        if all(abs(p[a] - p[b]) != b - a for a, b in combinations(range(5), 2))
    ]
    assert textbook.queens_with_sets() == textbook.queens_yielded() == boards
    assert textbook.queens_with_helpers() == len(boards)
    assert sorted(textbook.subsets()) == sorted(
        each for size in range(5) for each in combinations(range(4), size)
    )
    assert textbook.permutations_with_flags() == list(permutations(range(4)))
    assert sorted(textbook.permutations_by_swapping()) == list(permutations(range(4)))
    grid = textbook.sudoku()
    assert all(sorted(line) == list("1234") for line in [*grid, *zip(*grid, strict=True)])


@pytest.mark.parametrize("program", PROGRAMS)
def test_only_a_list_of_queens_columns_is_taken_for_one(program):
    getattr(textbook, program)()
    queens = find_queens({s for moment in mirroring.latest().moments for s in moment.state}, "")
    lists = {"queens_with_helpers": ("path", 5, 0), "queens_yielded": ("cols", 5, 0)}
    assert queens == lists.get(program)


def test_the_message_names_the_call_the_variable_the_leftover_and_the_line():
    taken, found = {7}, []

    @study.mirrored(ignore=["found"])
    def place(row):
        for column in (0, 1):
            if column not in taken:
                taken.add(column)
                found.append(place(row + 1))
                if row == 1:
                    return
                taken.remove(column)

    error = caught(place, 0)
    what, where, *_ = str(error).splitlines()
    assert what == "place(row=1) did not restore taken: taken still holds {1}."
    assert error.line == place.__wrapped__.__code__.co_firstlineno + 4
    assert where == f"The change was made at line {error.line}: taken.add(column)"
    assert (error.owner, error.attribute, error.choice) == ("place", "taken", "place(row=1)")
    assert str(pickle.loads(pickle.dumps(error))) == str(place.verdict()) == str(error)
    assert place.log().splitlines() == [
        "place(row=0)",
        "|  place(row=1)",
        "|  |  place(row=2)",
        "|  |  return None",
        "|  return None",
        f"|  AuditError: {what}",
    ]


def test_replay_takes_a_mirrored_function_or_method():
    textbook.permutations_with_flags()
    method = textbook.Solution().backtrack
    assert study.replay(method).html == textbook.Solution.backtrack.replay().html
    assert "<h1>The calls of backtrack</h1>" in study.replay(method).html
    assert "<h1>Mine</h1>" in study.replay(method, title="Mine").html
    with pytest.raises(ValueError, match="no option but title"):
        study.replay(method, limit=1)
    with pytest.raises(ValueError, match="has not run yet"):
        study.replay(study.mirrored(caught))
    with pytest.raises(TypeError, match="a mirrored function"):
        study.replay(caught)


@pytest.mark.parametrize(
    ("state", "slip", "words"),
    [
        (list(range(99)), lambda x: x.pop(), "x has lost [98]"),
        (list(range(99)), lambda x: x.remove(70), "x has lost [70]"),
        ([1, 2], lambda x: x.insert(0, 5), "x still holds [5] at index 0"),
        (
            [1, 2],
            lambda x: x.extend([x.pop() + 1, 4]),
            "x had [2] and now has [3, 4], from index 1",
        ),
        ([1, 2], lambda x: x.reverse(), "x is in another order: it was [1, 2] and is now [2, 1]"),
        (Counter("a"), lambda x: x.subtract("a"), "x['a'] was 1 and is now 0"),
        (defaultdict(set), lambda x: x[1].add(2), "x[1] still holds {2}"),
    ],
)
def test_the_message_says_just_what_differs(state, slip, words):
    assert left_by(slip, state) == [words]


@dataclass(frozen=True)
class Square:
    row: int


def test_values_in_a_set_are_not_mistaken_for_each_other():
    def walk(seen, at, forget):
        for row in range(1, 20):
            seen.remove(Square(row))
            seen.add(Square(row))
        at[0] = Square(at[0].row)
        if forget:
            seen.add(Square(-1))

    squares = [Square(row) for row in range(20)]
    assert left_by(walk, set(squares), squares[:1], False) == []
    assert left_by(walk, set(squares), squares[:1], True) == ["seen still holds {Square(row=-1)}"]


def test_the_audit_takes_no_value_from_a_factory():
    ids = count()
    for factory in (count().__next__, lambda: next(ids)):
        table = defaultdict(factory)
        assert study.mirrored(lambda table: table["a"] == 0)(table)
        assert table["b"] == 1


def test_a_missing_mirror_line_that_skips_the_base_case_is_pointed_out():
    @study.mirrored
    def bits(path):
        for bit in (0, 1) * (len(path) != 2):
            path.append(bit)
            bits(path)

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(len(inspect.stack(0)) + 100)
    try:
        with pytest.raises(RecursionError) as error:
            bits([])
    finally:
        sys.setrecursionlimit(limit)
    assert re.match(r"path has grown from 0 to \d+ items. A missing mirror", *error.value.__notes__)


@pytest.mark.parametrize("result", [True, np.True_, 1, [3], None])
def test_a_call_may_keep_its_changes_if_its_callers_all_return(result):
    @study.mirrored
    def solve(board, row):
        for column in range(2 * (row < 2)):
            if not board[:, column].any():
                board[row, column] = 1
                return solve(board, row + 1)
        return result

    assert solve(np.zeros((2, 2), int), 0) is result
    assert solve.verdict().status == "unchecked"
    assert "No un-choose was checked" in str(solve.verdict())


@dataclass(eq=False)
class Node:
    seen: bool = False
    neighbours: set = field(default_factory=set)


class Tally:
    calls = 0

    def bump(self):
        TOTALS["calls"] += 1

    @property
    def notes(self):
        return NOTES

    def __setitem__(self, key, value):
        SLOTS[key] = value


TOTALS, NOTES, SLOTS = {"calls": 0}, [], {}
settings = ModuleType("settings")
settings.path = []


def slips():
    count, hidden, tally, node = 0, [], Tally(), Node(neighbours={Node()})
    push = hidden.append

    def counter():
        nonlocal count
        count += 1

    def attribute():
        attribute.calls += 1

    attribute.calls = 0
    return {
        "count": counter,
        "memo": lambda memo={}: memo.update({len(memo): 1}),
        "hidden": lambda: [hidden.append(1) for _ in range(1)],
        "push.__self__": lambda: push(1),
        "TOTALS": lambda: tally.bump(),
        "NOTES": lambda: tally.notes.append(1),
        "SLOTS": lambda: operator.setitem(tally, len(hidden), random.random()),
        "Tally.calls": lambda: setattr(Tally, "calls", Tally.calls + 1),
        "settings.path": lambda: settings.path.append(1),
        "attribute.calls": attribute,
        "node.neighbours{…}.seen": lambda: setattr(*node.neighbours, "seen", random.random()),
    }


@pytest.mark.parametrize("name", slips())
def test_state_is_found_wherever_it_is(name):
    (function := study.mirrored(slips()[name]))()
    assert list(function.verdict().lasting) == [name]
    assert "never called itself" in str(function.verdict())


def test_one_key_of_a_dictionary_can_be_ignored():
    @study.mirrored(ignore=["state['calls']"])
    def step(state, key):
        state[key] += 1

    step({"calls": 0, "depth": 0}, "calls")
    assert not step.verdict().lasting
    step({"calls": 0, "depth": 0}, "depth")
    assert list(step.verdict().lasting) == ["state"]


@pytest.mark.parametrize("ignore", [[], ["found"]])
@pytest.mark.parametrize("stored", ["board", "board[:]", "(1, board)"])
def test_results_that_hold_the_live_list_are_pointed_out(ignore, stored):
    source = f"""def fill(board, row, found):
        if row == 2:
            return found.append({stored})
        for column in (0, 1):
            board[row][column] = 1
            fill(board, row + 1, found)
            board[row][column] = 0"""
    exec(source, space := {})
    space["fill"] = study.mirrored(space["fill"], ignore=ignore)
    error = caught(space["fill"], [[0, 0], [0, 0]], 0, [])
    assert (error.attribute, error.line) == ("found", 3)
    assert str(error).startswith("found holds the live list board")


def visits(**answer):
    @study.mirrored(**answer)
    def visit(node, seen):
        seen.add(node)
        for other in range(3):
            if other not in seen:
                visit(other, seen)

    visit(0, set())
    visit(0, set())
    return visit.verdict()


def test_a_question_is_logged_once_and_can_be_answered_either_way(caplog):
    assert visits().status == "question"
    assert [each.partition("?")[0] for each in caplog.messages] == ["Is seen meant to stay changed"]
    ignored = visits(ignore=["seen"])
    assert ignored.status == "unchecked"
    assert "Not checked, since it is ignored: seen." in str(ignored)
    assert caught(lambda: visits(restore=["seen"])).attribute == "seen"


def test_under_a_debugger_nothing_is_said_to_have_passed():
    earlier, debugger = sys.gettrace(), lambda *_: None
    sys.settrace(debugger)
    try:
        verdict = visits()
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(earlier)
    assert verdict.status == "unchecked"
    assert "could not follow how it changes: seen" in str(verdict)


def test_what_is_no_leftover_raises_no_alarm():
    def trie():
        return defaultdict(trie)

    logger, rng, root, cost = logging.getLogger("mirrored"), random.Random(1), trie(), 0.1
    nodes = [Node(), Node()]

    @study.mirrored
    def walk(path, depth):
        nonlocal cost
        logger.debug("%s %s", rng.gauss(), root["only read"])
        path = [*path, depth]
        cost += 0.2
        nodes.reverse()
        if depth:
            walk(path, depth - 1)
        nodes.reverse()
        cost -= 0.2

    walk([], 2)
    assert cost != 0.1
    assert not walk.verdict().lasting


def test_an_object_left_in_a_list_blames_only_the_list():
    def visit(path, nodes):
        path.append(nodes[1])

    assert left_by(visit, [], [Node(), Node()]) == [f"path still holds {[Node()]}"]
    assert left_by(visit, [], [Tally(), Tally()]) == ["path still holds [<nodes[1]>]"]


def test_mutual_recursion_shares_one_record_and_what_is_ignored():
    found = []

    @study.mirrored(ignore=["found"])
    def even(n):
        return odd(n - 1) if n else found.append(n)

    @study.mirrored
    def odd(n):
        return even(n - 1)

    odd(3)
    assert odd.log() == even.log()
    assert odd.log().splitlines()[3] == "|  |  |  even(n=0)"


def test_an_exception_passes_and_the_verdict_says_so():
    @study.mirrored
    def dive(path, catch):
        path.append(0)
        if len(path) == 2:
            raise LookupError("found")
        try:
            dive(path, catch)
        except catch:
            path.pop()

    with pytest.raises(LookupError, match="found"):
        dive([], ())
    assert dive.log().splitlines()[-1] == "raise LookupError('found')"
    dive([], LookupError)
    assert "path" in dive.verdict().lasting
    assert "exception were not checked: 3" in str(dive.verdict())


def test_a_mark_that_this_run_never_reads_again_is_not_said_to_have_passed():
    board = ["a", "b", "c"]

    @study.mirrored
    def visit(square):
        board[square] = "#"
        for neighbour in [1, 2] if square == 0 else []:
            visit(neighbour)

    visit(0)
    assert visit.verdict().status == "unchecked"
    assert "never read it again: board" in str(visit.verdict())


def test_a_search_that_crashes_is_not_said_to_have_passed():
    @study.mirrored
    def walk(depth):
        for step in [1, 0] if depth == 0 else []:
            walk(1 // step)
            walk(1)

    with pytest.raises(ZeroDivisionError):
        walk(0)
    assert walk.verdict().status == "unchecked"


def test_a_fault_cannot_be_swallowed():
    @study.mirrored
    def dive(path, depth):
        for bit in (0, 1) * (len(path) < 3 and depth < 3):
            path.append(bit)
            with suppress(AssertionError):
                dive(path, depth + 1)

    assert caught(dive, [], 0).attribute == "path"


def test_endless_recursion_is_a_recursion_error():
    @study.mirrored
    def dive(depth):
        dive(depth + 1)

    limit = sys.getrecursionlimit()
    with pytest.raises(RecursionError):
        dive(0)
    assert sys.getrecursionlimit() == limit
    assert dive.log().splitlines()[-1].startswith("raise RecursionError")
    assert dive.replay().html


def test_the_audit_takes_none_of_the_functions_depth_and_prints_any_number():
    @study.mirrored
    def power(n):
        return 10**9 * power(n - 1) if n else 1

    limit = sys.getrecursionlimit()
    assert power(850) == 10 ** (9 * 850)
    assert sys.getrecursionlimit() == limit


def test_generators_may_be_interleaved_abandoned_and_sent_to():
    seen = []

    @study.mirrored
    def trees(n, seen):
        if not n:
            yield "."
        for k in range(n):
            yield from (f"({a}{b})" for a in trees(k, seen) for b in trees(n - 1 - k, seen))

    for tree in trees(3, seen):
        seen.append(tree)
    assert len(set(seen)) == 5
    assert trees.log().count("yield '") == 5
    assert trees.log().endswith("\nreturn None")
    assert trees.replay().html

    @study.mirrored
    def echo(path):
        path.append(0)
        yield (yield)

    paused = echo([])
    next(paused)
    assert paused.send(4) == 4
    paused.close()
    paused = echo([])
    next(paused)
    with pytest.raises(LookupError):
        paused.throw(LookupError())


def test_threads_have_their_own_records():
    both, logs = threading.Barrier(2, timeout=30), []

    @study.mirrored
    def dive(depth):
        return dive(depth - 1) if depth else logs.append(both.wait()) is None

    threads = [threading.Thread(target=dive, args=(1,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert dive.log().splitlines() == [
        "dive(depth=1)",
        "|  dive(depth=0)",
        "|  return True",
        "return True",
    ]


def test_other_decorators():
    class Maths:
        @study.mirrored
        @staticmethod
        @functools.cache
        def fib(n):
            return n if n < 2 else Maths.fib(n - 1) + Maths.fib(n - 2)

    assert Maths().fib(10) == 55
    assert Maths.fib.log().endswith("\nreturn 55")
    assert Maths.fib.cache_info().currsize == 11


def test_a_long_run_is_cut_short_but_keeps_its_fault(monkeypatch):
    monkeypatch.setattr(calls, "MAX_MOMENTS", 10)

    @study.mirrored
    def count(path, slip):
        for bit in (0, 1) * (len(path) < 5):
            path.append(bit)
            count(path, slip)
            if path != slip:
                path.pop()

    count([], None)
    assert len(count.log().splitlines()) == 11
    assert "cut short" in count.log().splitlines()[-1]
    error = caught(count, [], [1] * 5)
    lines = count.log().splitlines()
    assert len(lines) < 25
    assert "cut short" in lines[10]
    assert lines[-1] == "|  " * 3 + f"AuditError: {str(error).splitlines()[0]}"


async def waiting():
    pass


@pytest.mark.parametrize(
    ("slip", "error", "words"),
    [
        (lambda: study.mirrored(["found"]), TypeError, "ignore="),
        (lambda: study.mirrored(Node), TypeError, "goes on a function"),
        (lambda: study.mirrored(ignore=[[]]), TypeError, "names in quotes"),
        (lambda: study.mirrored(ignore=0), TypeError, "names in quotes"),
        (lambda: study.mirrored(ignore="a", restore="a"), ValueError, "a is in both"),
        (lambda: study.mirrored(waiting), TypeError, "async"),
        (lambda: study.mirrored(caught).log(), ValueError, "caught has not run yet"),
        (lambda: study.mirrored(caught)(), TypeError, r"caught\(\) missing"),
    ],
)
def test_misuse_is_explained(slip, error, words):
    with pytest.raises(error, match=words):
        slip()
