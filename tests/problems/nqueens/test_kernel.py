"""Every path of the counting kernel, against brute force and against the textbook search."""

import random
import threading
from functools import partial
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from problems.nqueens.counting.counter import count_in_python
from tests.support.effort import EFFORT

_kernel = pytest.importorskip("problems.nqueens._kernel", reason="the C kernel is not built")

KERNELS = {path: partial(_kernel.count, path=path) for path in _kernel.paths()}
KERNELS["python"] = partial(count_in_python, stop=bytearray(1))


def brute_force(rows):
    n = len(rows)
    return sum(
        all(rows[r] >> c & 1 for r, c in enumerate(columns))
        and len({r + c for r, c in enumerate(columns)}) == n
        and len({r - c for r, c in enumerate(columns)}) == n
        for columns in permutations(range(n))
    )


def completions(rows, queens=()):
    """Count by plain backtracking, for boards too large for `brute_force`."""
    if len(queens) == len(rows):
        return 1
    done = {r for r, _ in queens}
    options = {
        r: [c for c in columns if all(c != d and abs(c - d) != abs(r - q) for q, d in queens[-1:])]
        for r, columns in enumerate(rows)
        if r not in done
    }
    row = min(options, key=lambda r: len(options[r]))
    rest = [options.get(r, ()) for r in range(len(rows))]
    return sum(completions(rest, (*queens, (row, column))) for column in options[row])


def some_solution(n, rng):
    columns = list(range(n))

    def clashes():
        sums, gaps = {r + c for r, c in enumerate(columns)}, {r - c for r, c in enumerate(columns)}
        return 2 * n - len(sums) - len(gaps)

    while best := clashes():
        a, b = rng.sample(range(n), 2)
        columns[a], columns[b] = columns[b], columns[a]
        if clashes() > best and rng.random() > 0.002:
            columns[a], columns[b] = columns[b], columns[a]
    return columns


@st.composite
def small_boards(draw):
    n = draw(st.integers(0, 7))
    mask = st.integers(0, (1 << n) - 1)
    return tuple((1 << n) - 1 & ~(draw(mask) & draw(mask)) for _ in range(n))


@settings(max_examples=150 * EFFORT, deadline=None, derandomize=True)
@given(small_boards())
def test_small_boards_match_brute_force(rows):
    expected = brute_force(rows)
    assert {name: kernel(rows) for name, kernel in KERNELS.items()} == dict.fromkeys(
        KERNELS, expected
    )


@pytest.mark.parametrize("n", [11, 14, 17, 20, 24, 28, 31, 32])
def test_completions_of_wide_boards_match_backtracking(n):
    rng = random.Random(n)
    columns = some_solution(n, rng)
    for _ in range(3):
        freed = rng.sample(range(n), min(n - 2, 13))
        rows = [
            [c for c in range(n) if c == column or (r in freed and rng.random() < 0.8)]
            for r, column in enumerate(columns)
        ]
        masks = tuple(sum(1 << c for c in row) for row in rows)
        expected = completions(rows)
        assert expected >= 1
        for path in _kernel.paths():
            assert _kernel.count(masks, path=path) == expected


@pytest.mark.parametrize("path", _kernel.paths())
def test_a_board_too_rich_for_the_lists_is_split(path):
    rows = [0xFFFF] * 16
    rows[7] = 0x00FF  # by mirror symmetry, half of the solutions
    assert _kernel.count(tuple(rows), path=path) == 14_772_512 // 2


@pytest.mark.parametrize("name", KERNELS)
def test_a_stopped_count_raises_and_gives_no_number(name):
    stop = bytearray(1)
    timer = threading.Timer(0.02, stop.__setitem__, (0, 1))  # runs only if the GIL is released
    timer.start()
    with pytest.raises(InterruptedError):
        KERNELS[name](((1 << 32) - 1,) * 32, stop=stop)
    timer.join()


def test_the_portable_path_is_always_offered():
    assert _kernel.paths()[-1] == "portable"


@pytest.mark.parametrize(
    ("rows", "options", "error", "message"),
    [
        ((1,) * 33, {}, ValueError, "at most 32 rows"),
        ((1, 4), {}, ValueError, "row 1 is not a mask of 2 columns"),
        ((-1,), {}, ValueError, "row 0"),
        ((1 << 64 | 1,), {}, ValueError, "row 0"),
        ((1.0,), {}, TypeError, "float"),
        (None, {}, TypeError, "tuple"),
        ((1,), {"path": "abacus"}, ValueError, "no path called 'abacus'"),
        ((1,), {"stop": bytearray()}, ValueError, "one byte"),
        ((1,), {"stop": b"\0"}, TypeError, "read-write"),
    ],
)
def test_bad_arguments_are_refused(rows, options, error, message):
    with pytest.raises(error, match=message):
        _kernel.count(rows, **options)
