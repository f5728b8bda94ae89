"""Counting by colour: each path's partial sums, the symmetries, the units and their checkpoints."""

import json
import random
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from functools import cache, partial
from itertools import permutations

import pytest

from csp import parallel
from problems import nqueens
from problems.nqueens.counting import kernel_job
from problems.nqueens.counting.colouring import coloured_rows, colouring, even_sets
from problems.nqueens.counting.kernel_job import CountingJob, count_in_python

_kernel = pytest.importorskip("problems.nqueens._kernel", reason="the C kernel is not built")

PATHS = {path: partial(_kernel.count, path=path) for path in _kernel.paths()}
KERNELS = {**PATHS, "python": partial(count_in_python, stop=bytearray(1))}
each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
each_path = pytest.mark.parametrize("kernel", PATHS.values(), ids=PATHS)

# OEIS A000170
PUBLISHED = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512]
PUBLISHED += [95_815_104, 666_090_624]


@pytest.fixture
def small_boards_too(monkeypatch):
    monkeypatch.setattr(kernel_job, "BY_COLOUR", range(1, 31))


def empty(n):
    return ((1 << n) - 1,) * n


def white_sets(columns):
    """The even rows, odd rows, even columns and odd columns that have a queen on white."""
    white = [(r, c) for r, c in enumerate(columns) if (r + c) % 2 == 0]
    return tuple(
        sum(1 << square[axis] // 2 for square in white if square[axis] % 2 == parity)
        for axis in (0, 1)
        for parity in (0, 1)
    )


@cache
def brute_force(n):
    return Counter(
        white_sets(columns)
        for columns in permutations(range(n))
        if len({r + c for r, c in enumerate(columns)}) == n
        and len({r - c for r, c in enumerate(columns)}) == n
    )


def weights_of(n, weight):
    return tuple(bytes(weight() for _ in range(1 << width)) for width in ((n + 1) // 2, n // 2))


@each_kernel
@pytest.mark.parametrize("n", range(1, 9))
def test_each_partial_sum_matches_brute_force(n, kernel):
    weights = weights_of(n, partial(random.Random(n).randint, 0, 4))
    expected = Counter()
    for (even, odd, evens, odds), boards in brute_force(n).items():
        expected[even, odd] += boards * min(weights[0][evens], weights[1][odds])
    for even in range(1 << (n + 1) // 2):
        for odd in range(1 << n // 2):
            assert kernel(coloured_rows(n, even, odd), weights=weights) == expected[even, odd]


@each_path
@pytest.mark.parametrize("n", range(17, 31))
def test_wide_boards_match_the_other_kernel(n, kernel):
    """A solution in which 15 queens may move within their row and colour."""
    rng = random.Random(n)
    columns = nqueens.find(n, seed=n)
    freed = rng.sample(range(n), 15)
    whole = coloured_rows(n, *white_sets(columns)[:2])
    rows = tuple(whole[r] if r in freed else 1 << c for r, c in enumerate(columns))
    assert kernel(rows, weights=weights_of(n, lambda: 1)) == _kernel.count(rows) > 0


@each_path
@pytest.mark.parametrize(
    ("board", "freed"),
    [
        ("12 19 2 14 10 13 0 6 15 1 20 8 16 3 7 11 18 5 9 17 4", 15),
        ("12 5 8 1 14 19 2 9 13 17 4 6 3 16 21 7 15 10 18 20 0 11", 14),
        ("2 21 10 25 22 1 9 14 3 7 20 23 11 27 19 12 4 18 0 5 26 8 15 13 24 17 6 16", 9),
    ],
)
def test_classes_too_large_to_list_are_split(board, freed, kernel):
    """Too many placements, and too many rows. Black stays put, which keeps the oracle quick."""
    columns = [int(word) for word in board.split()]
    n = len(columns)
    whole = coloured_rows(n, *white_sets(columns)[:2])
    moving = [r for r, c in enumerate(columns) if (r + c) % 2 == 0][:freed]
    rows = tuple(whole[r] if r in moving else 1 << c for r, c in enumerate(columns))
    assert kernel(rows, weights=weights_of(n, lambda: 1)) == _kernel.count(rows) > 0


@each_path
def test_each_path_gives_the_published_counts(kernel, small_boards_too):
    counts = [parallel.count(CountingJob(empty(n), kernel), threads=True) for n in range(16)]
    assert counts == PUBLISHED[:16]


@each_kernel
def test_each_kernel_agrees_with_the_engine(kernel, small_boards_too):
    for n in range(9):
        assert parallel.count(CountingJob(empty(n), kernel), threads=True) == len(nqueens.solve(n))


@pytest.mark.parametrize("n", range(18, 31))
def test_the_eight_images_of_a_board_weigh_eight(n):
    """So the weights are right at sizes that no test can count. The construction's sets tie."""
    counted = set(even_sets(n))

    def weight(columns):
        even, odd, evens, odds = white_sets(columns)
        if even not in counted:
            return 0
        odd_sets, weights = colouring(n, even)
        return dict(odd_sets).get(odd, 0) * min(weights[0][evens], weights[1][odds])

    for board in (nqueens.find(n), nqueens.find(n, seed=n)):
        images = [board, [board.index(column) for column in range(n)]]
        images += [image[::-1] for image in images]
        images += [[n - 1 - column for column in image] for image in images]
        assert sum(map(weight, images)) == 8


@pytest.mark.parametrize("n", [11, 12])
def test_units_add_up_when_each_is_handed_back_after_one_call(n, small_boards_too):
    job = CountingJob(empty(n)).start()
    waiting, solutions, calls = [(piece.unit, piece.share) for piece in job.split()], 0, 0
    while waiting:
        unit, share = waiting.pop()
        outcome = job.work(json.loads(json.dumps(unit)), 0, None)
        assert sum(piece.share for piece in outcome.rest) < 1
        waiting += [(piece.unit, share * piece.share) for piece in outcome.rest]
        solutions, calls = solutions + outcome.solutions, calls + 1
    assert solutions == PUBLISHED[n]
    assert calls == sum(len(colouring(n, even).odd_sets) for even in even_sets(n))


def test_the_units_keep_their_meaning():
    """Stored checkpoints have added up these numbers, and not the others."""
    jobs = {n: CountingJob(empty(n)).start() for n in (18, 19)}
    units = [(18, 0b000110101, [0, 512]), (18, 0b010011011, [40, 300]), (19, 0b0010110101, [0, 99])]
    found = [jobs[n].work({"even": even, "odd": odd}, 60, None).solutions for n, even, odd in units]
    assert found == [13554706, 3263926, 5565344]


class Enough(Exception):
    pass


def pending(path):
    with closing(sqlite3.connect(path)) as db:
        return [json.loads(unit) for (unit,) in db.execute("SELECT unit FROM pending")]


def test_a_checkpoint_resumes_with_either_kind_of_unit(tmp_path, monkeypatch):
    def progress(done, total):
        if done > total / 3:
            raise Enough

    for kind, first, then in ((dict, range(31), range(0)), (list, range(0), range(31))):
        path = tmp_path / f"{kind.__name__}.sqlite"
        monkeypatch.setattr(kernel_job, "BY_COLOUR", first)
        with pytest.raises(Enough):
            nqueens.count(14, checkpoint=path, progress=progress, workers=1)
        assert {type(unit) for unit in pending(path)} == {kind}
        monkeypatch.setattr(kernel_job, "BY_COLOUR", then)
        assert nqueens.count(14, checkpoint=path) == PUBLISHED[14]


def test_only_an_empty_board_is_counted_by_colour():
    assert isinstance(CountingJob(empty(18)).split()[0].unit, dict)
    assert isinstance(CountingJob((*empty(18)[1:], 6)).split()[0].unit, list)
    assert nqueens.count(18) == PUBLISHED[18]


@each_path
def test_a_stopped_count_raises_and_gives_no_number(kernel):
    stop = bytearray(1)
    timer = threading.Timer(0.02, stop.__setitem__, (0, 1))
    timer.start()
    with pytest.raises(InterruptedError):
        kernel(coloured_rows(30, 0x15D7, 0x15D7), stop=stop, weights=weights_of(30, lambda: 1))
    timer.join()


@pytest.mark.parametrize(
    ("rows", "weights", "error", "message"),
    [
        ((3, 1), (b"11", b"11"), ValueError, "of one colour"),
        ((1, 2), (b"1", b"11"), ValueError, "a weight for each set"),
        ((1,) * 31, (b"", b""), ValueError, "too large"),
        ((1, 2), [b"11", b"11"], TypeError, "tuple"),
        ((1, 2), (b"11",), TypeError, "length 2"),
    ],
)
def test_bad_weights_are_refused(rows, weights, error, message):
    with pytest.raises(error, match=message):
        _kernel.count(rows, weights=weights)
