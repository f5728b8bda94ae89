"""Which of a function's lists, if any, holds the column of each row's queen."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from csp.study.mirror.calls import WIDEST_BOARD, Shown

Columns = tuple[int | None, ...]
BOARD_NAME = re.compile(r"(^|[._])(board|queens?|cols?|columns?)($|_)", re.IGNORECASE)


class Queens(NamedTuple):
    name: str
    size: int
    first: int  # the number of the first column


def find_queens(shown: Iterable[Shown], source: str) -> Queens | None:
    """The list to draw as a chessboard, if there is one.

    A permutation or a subset is a list of small numbers too. So a list must have a name such as
    `queens`, or hold queens of which, all through the run, only the newest is ever attacked.
    """
    values: dict[str, set[Columns]] = defaultdict(set)
    others = set()
    stated = 0
    for each in shown:
        if each.grid and any("Q" in row for row in each.grid) and not each.is_ignored:
            return None  # a table of "Q" is the board, so any list beside it holds only markers
        if each.numbers is None:
            others.add(each.name)
        else:
            values[each.name].add(each.numbers)
        if each.name.lower() in ("n", "self.n") and each.text.isdecimal():
            stated = int(each.text)
    found = []
    for name, lists in values.items():
        used = {c for columns in lists for c in columns if c is not None and c >= 0}
        longest = max(map(len, lists))
        are_flags = used <= {0, 1} and min(map(len, lists)) > 2 and not _has_blanks(lists)
        if name in others or not used or are_flags or len(lists) < 2:
            continue
        has_slots = {len(columns) for columns in lists} == {stated} and max(used) <= stated
        is_named = bool(BOARD_NAME.search(name)) or (has_slots and "queen" in source.lower())
        is_likely = (longest > 3 and max(used) <= longest) or "queen" in source.lower()
        is_peaceful = is_likely and all(map(_is_peaceful, lists))
        first = int(0 not in used or max(used) == (stated or longest) == longest)
        size = max(longest, max(used) + 1 - first, stated if stated <= WIDEST_BOARD else 0)
        if (is_named or is_peaceful) and (size == stated or not stated or is_named) and size > 1:
            found.append((is_named + is_peaceful, Queens(name, size, first)))
    return max(found, key=lambda each: each[0])[1] if found else None


def _has_blanks(lists: Iterable[Columns]) -> bool:
    return any(c is None or c < 0 for columns in lists for c in columns)


def _is_peaceful(columns: Columns) -> bool:
    placed = [(row, c) for row, c in enumerate(columns) if c is not None and c >= 0]
    return all(abs(a - b) not in (0, s - r) for (r, a), (s, b) in combinations(placed[:-1], 2))
