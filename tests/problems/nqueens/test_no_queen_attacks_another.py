"""The defining property of N-Queens, for every function that gives boards and all their options."""

from itertools import islice

from hypothesis import example, given, settings
from hypothesis import strategies as st

import csp
from problems import nqueens
from tests.support.effort import EFFORT

HUGE = 100_000 if csp.COMPILED else 3000
OPEN_ROWS = 7  # of a large board that is listed; the others get placed queens
seeds = st.none() | st.integers(-5, 2**70)


def attacks(columns, toroidal):
    """Each (queen, earlier queen) on one line. Queens are in different rows by construction."""
    n, first_on = len(columns), {}
    for row, column in enumerate(columns):
        for slope in (-1, 0, 1):
            line = column + slope * row
            other = first_on.setdefault((slope, line % n if toroidal else line), (row, column))
            if other != (row, column):
                yield (row, column), other


def planted(n, step, shift):
    """The squares of a solution, also on a torus, if n is prime to step - 1, step and step + 1."""
    return [(row, (shift + step * row) % n) for row in range(n)]


@st.composite
def small_boards(draw):
    """Any squares at all, so that many of these have no solution."""
    n = draw(st.integers(1, 8))
    squares = st.tuples(st.integers(0, n - 1), st.integers(0, n - 1))
    placed, blocked = draw(st.lists(squares, max_size=2)), draw(st.lists(squares, max_size=6))
    return n, {"placed": placed, "blocked": blocked, "toroidal": draw(st.booleans())}, False


@st.composite
def large_boards(draw, sizes, open_rows):
    """Placed queens and blocked squares that keep to a planted solution."""
    n = draw(st.sampled_from(sizes))
    board = planted(n, draw(st.sampled_from([2, 3, -2])), draw(st.integers(0, n - 1)))
    chance = draw(st.randoms(use_true_random=True))
    placed = chance.sample(board, n - draw(open_rows(n)))
    squares = {(chance.randrange(n), chance.randrange(n)) for _ in range(draw(st.integers(0, n)))}
    toroidal = (n - len(placed) <= 13) and draw(st.booleans())  # an open torus takes very long
    return n, {"placed": placed, "blocked": sorted(squares - {*board}), "toroidal": toroidal}, True


@st.composite
def calls(draw):
    """A function, its n and its options, and whether there is known to be a board."""
    function = draw(st.sampled_from(["solve", "solutions", "find"]))
    if function == "find":
        empty = st.tuples(st.integers(4, 1000), st.just({}), st.just(True))
        torus = st.tuples(st.sampled_from([5, 35, 997]), st.just({"toroidal": True}), st.just(True))
        crowded = large_boards([11, 13, 31, 67], lambda n: st.integers(0, OPEN_ROWS))
        sparse = large_boards([13, 101, 499], lambda n: st.integers(n - 5, n))
        n, options, exists = draw(small_boards() | empty | torus | crowded | sparse)
        return function, n, {**options, "seed": draw(seeds)}, exists
    sizes = st.integers(4, 7 if function == "solve" else 13)
    empty = st.tuples(sizes, st.fixed_dictionaries({"unique": st.booleans()}), st.just(True))
    crowded = large_boards([11, 13, 31, 67], lambda n: st.integers(0, OPEN_ROWS))
    n, options, exists = draw(small_boards() | empty | crowded)
    method = draw(st.sampled_from([None, *nqueens.METHODS]))
    hooks = [csp.Hooks()] * draw(st.booleans())
    return function, n, {**options, "method": method, "hooks": hooks}, exists


def boards_from(function, n, options):
    """Each as the column of every row's queen."""
    if function == "find":
        return [board for board in [nqueens.find(n, **options)] if board is not None]
    if function == "solutions":
        return list(islice(nqueens.solutions(n, **options), 4))
    drawn = nqueens.solve(n, **options)
    assert all(sorted(row) == [*"." * (n - 1), "Q"] for board in drawn for row in board)
    return [[row.index("Q") for row in board] for board in drawn]


SPARSE = {
    "placed": [(row, 2 * row + 1) for row in range(0, HUGE // 2, HUGE // 200)],
    "blocked": [(row, row + 1) for row in range(1, HUGE - 1, 2)],
}


@settings(max_examples=120 * EFFORT)
@given(calls())
@example(("find", HUGE, {"seed": 5}, True))
@example(("find", HUGE, SPARSE, True))
@example(("find", 101, {"placed": [(0, 5), (3, 3)], "blocked": [(1, 1)], "toroidal": True}, True))
def test_no_queen_attacks_another(call):
    function, n, options, exists = call
    boards = boards_from(function, n, options)
    assert boards or not exists
    for columns in boards:
        assert sorted(columns) == list(range(n))
        assert list(attacks(columns, options.get("toroidal"))) == []
        assert all(columns[row] == column for row, column in options.get("placed", ()))
        assert all(columns[row] != column for row, column in options.get("blocked", ()))
