"""`sample` and `estimate`, against the boards that the engine lists."""

import math
import random
import statistics
import sys
from collections import Counter

import pytest

from problems import nqueens
from problems.nqueens.counting.kernel_job import count_in_python
from problems.nqueens.position import Position
from problems.nqueens.sampling import estimator, ranking
from problems.nqueens.sampling.free_squares import FreeSquares
from tests.support.processes import stops_on_ctrl_c

pytestmark = pytest.mark.filterwarnings("ignore:counting in plain Python")


def partly_filled(n, open_rows):
    return random.Random(1).sample(list(enumerate(nqueens.find(n, seed=1))), n - open_rows)


POSITIONS = [
    (8, {}),
    (9, {"placed": [(6, 2)]}),
    (8, {"blocked": [(0, 3), (2, 2), (5, 0), (7, 4)]}),
    (11, {"placed": [(9, 1), (2, 5)], "blocked": [(0, 0), (4, 4)]}),
    (40, {"placed": partly_filled(40, 14)}),
]


@pytest.fixture
def never_exact(monkeypatch):
    monkeypatch.setattr(estimator, "COUNTED_EXACTLY", 0)


@pytest.mark.parametrize(("n", "options"), POSITIONS)
def test_every_board_is_equally_likely(n, options):
    boards = set(nqueens.solutions(n, **options))
    drawn = Counter(nqueens.sample(n, 100 * len(boards), seed=1, **options))
    assert drawn.keys() == boards
    assert is_even(drawn.values())


def is_even(tallies):
    """Pearson's chi-squared test at 0.1% either way, in Wilson and Hilferty's approximation."""
    mean, freedom = statistics.fmean(tallies), len(tallies) - 1
    chi_squared, variance = sum((t - mean) ** 2 / mean for t in tallies), 2 / (9 * freedom)
    return abs((chi_squared / freedom) ** (1 / 3) - 1 + variance) < 3.09 * math.sqrt(variance)


def test_each_draw_is_independent_of_the_last():
    boards = nqueens.sample(5, 10_000, seed=2)
    pairs = Counter(zip(boards[::2], boards[1::2], strict=True))
    assert len(pairs) == 100
    assert is_even(pairs.values())


@pytest.mark.parametrize(("n", "options"), POSITIONS[:4])
def test_each_number_has_its_own_board_whatever_counts(n, options, monkeypatch):
    monkeypatch.setattr(ranking, "KERNEL_ROWS", 6)
    position = Position(n, **options)
    trees = [ranking.Ranking(position, FreeSquares(position), k) for k in (None, count_in_python)]
    first, second = (list(tree.boards(list(range(tree.total)))) for tree in trees)
    assert first == second
    assert sorted(first) == list(nqueens.solutions(n, **options))


def test_a_seed_gives_the_same_boards_everywhere(monkeypatch):
    boards = [(5, 3, 6, 0, 7, 1, 4, 2), (5, 2, 0, 6, 4, 7, 1, 3)]
    assert nqueens.sample(8, 2, seed=1) == nqueens.sample(8, 5, seed=1)[:2] == boards
    assert nqueens.sample(8, 2, seed=-1) != boards
    assert nqueens.sample(8, 20) != nqueens.sample(8, 20)
    monkeypatch.setitem(sys.modules, "problems.nqueens._kernel", None)
    assert nqueens.sample(8, 2, seed=1) == boards
    with pytest.raises(ValueError, match="without the C kernel"):
        nqueens.sample(15)


def test_the_smallest_samples():
    assert nqueens.sample(0, 2) == [(), ()]
    assert nqueens.sample(1) == [(0,)]
    assert nqueens.sample(8, 0) == []
    assert nqueens.sample(4, 2, placed=enumerate([1, 3, 0, 2])) == [(1, 3, 0, 2)] * 2


@pytest.mark.parametrize(
    ("n", "options", "cause"),
    [
        (3, {}, "n = 3 has no solution"),
        (4, {"placed": [(0, 0)]}, "with these placed queens"),
        (50, {"placed": [(0, 0), (1, 1)]}, "attack each other"),
        (30, {"blocked": [(row, 7) for row in range(30)]}, "no solution"),
    ],
)
def test_with_no_solution_sample_says_so_and_estimate_proves_it(n, options, cause):
    with pytest.raises(nqueens.NoBoard, match=cause):
        nqueens.sample(n, **options)
    assert str(nqueens.estimate(n, **options)) == "exactly 0"


@pytest.mark.parametrize(
    ("function", "n", "options", "error", "message"),
    [
        ("sample", 19, {}, ValueError, "too large to sample.*find"),
        ("sample", 10**9, {}, ValueError, "above n = 32 is quick only up to 14 open rows"),
        ("sample", 8, {"k": -1}, ValueError, "k must be at least 0"),
        ("sample", 8, {"k": 10**7 + 1}, ValueError, "k must be at most 10,000,000"),
        ("sample", 8, {"k": 1.0}, TypeError, "k must be an integer"),
        ("sample", 8, {"seed": "1"}, TypeError, "seed must be an integer"),
        ("estimate", 1001, {}, ValueError, "n must be at most"),
        ("estimate", 8, {"time_limit": math.nan}, ValueError, "at least 0 seconds"),
        ("estimate", 8, {"draws": -1}, ValueError, "draws must be at least 0"),
        ("estimate", 8, {"blocked": [(8, 0)]}, ValueError, "off a board"),
    ],
)
def test_bad_input_is_refused(function, n, options, error, message):
    with pytest.raises(error, match=message):
        getattr(nqueens, function)(n, **options)


@pytest.mark.parametrize(("n", "options"), [(0, {}), (1, {}), *POSITIONS[:4]])
def test_a_small_position_is_counted_exactly(n, options):
    result, count = nqueens.estimate(n, **options), len(list(nqueens.solutions(n, **options)))
    assert (result.low, result.count, result.high, result.draws) == (count, count, count, 0)
    assert FreeSquares(Position(n, **options)).most_boards() >= count


@pytest.mark.usefixtures("never_exact")
def test_the_interval_holds_the_count_for_nearly_every_seed():
    results = [nqueens.estimate(9, seed=seed, draws=30) for seed in range(20)]
    assert sum(result.low <= 352 <= result.high for result in results) >= 19
    assert all(result.high < 5 * result.low for result in results)
    assert statistics.fmean(result.count for result in results) == pytest.approx(352, rel=0.05)


@pytest.mark.parametrize(
    ("n", "options"),
    [
        (13, {"placed": [(3, 3)], "blocked": [(r, c) for r in range(5) for c in range(6, 11)]}),
        (40, {"placed": partly_filled(40, 15)}),
    ],
)
@pytest.mark.usefixtures("never_exact")
def test_the_estimate_keeps_to_placed_and_blocked(n, options):
    result = nqueens.estimate(n, seed=1, draws=80, **options)
    assert result.low <= nqueens.count(n, **options) <= result.high < 3 * result.low


def test_the_largest_published_count():
    result = nqueens.estimate(27, seed=1, draws=50)
    assert result.low < 234_907_967_154_122_528 < result.high < 10 * result.low


def test_weights_beyond_one_word_are_scaled_back():
    """Simkin's limit, (n / e^1.944)^n, is within a few powers of ten at this size."""
    count = nqueens.estimate(60, seed=1, draws=2).count
    assert 0 < math.log10(count) - 60 * math.log10(60 / math.exp(1.944)) < 4


def test_counts_beyond_a_float_keep_their_interval():
    unit = 10**2000
    count, low, high = estimator._interval(1000, 1000 * unit, 2000 * unit**2, unit**2)
    assert str(nqueens.Estimate(count, low, high, 1, 1000)).startswith(
        "about 1.0000e2000, and from 9.0"
    )


def test_few_draws_claim_only_what_is_safe():
    result = nqueens.estimate(14, seed=1, draws=3)
    assert result.low <= result.count / 99
    assert result.high >= math.factorial(14)


@pytest.mark.usefixtures("never_exact")
def test_finding_no_board_is_not_taken_for_a_proof():
    result = nqueens.estimate(6, placed=[(0, 0)], draws=50)
    assert result.low == result.count == 0 < result.high
    assert "no board was found, and none was proved impossible" in str(result)


def test_a_timed_run_repeats_from_its_seed_and_draws():
    result = nqueens.estimate(14, time_limit=0.02)
    assert nqueens.estimate(14, seed=result.seed, draws=result.draws) == result
    assert nqueens.estimate(14, time_limit=0).draws == 1


@pytest.mark.parametrize("call", ["sample(14, 10**5); sample(18)", "estimate(30, draws=10**9)"])
def test_ctrl_c(call):
    assert stops_on_ctrl_c("from problems.nqueens import estimate, sample", call)
