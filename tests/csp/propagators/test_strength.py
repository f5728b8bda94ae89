"""Propagators prune as much as their docstrings say. The oracles are plain Python."""

import itertools
from random import Random

import pytest

import csp
from csp.build.built import Built
from csp.engine.clock import Clock
from csp.engine.trail import DECISION


class Posted:
    """A store with one constraint over variables with the given domains."""

    def __init__(self, build, domains):
        model = csp.Model()
        variables = [model.var(domain) for domain in domains]
        built = Built.unconstrained(variables, Clock())
        built.require(build(*variables))
        self.store, self.xs = built.store, built.declared
        self.alive = self.store.propagate()

    def domains(self):
        return [x.values() for x in self.xs] if self.alive else None

    def remove(self, place, value):
        self.store.trail.push()
        self.store.cause = DECISION
        self.alive = self.store.remove(self.xs[place], value) and self.store.propagate()


def states(build, pools):
    """The domains at fixpoints that are reached from random ones, by removing values."""
    random = Random(1)
    for _ in range(40):
        domains = [random.sample(pool, random.randint(1, min(len(pool), 4))) for pool in pools]
        posted = Posted(build, domains)
        while (left := posted.domains()) is not None:
            yield left
            if not (places := [i for i, values in enumerate(left) if len(values) > 1]):
                break
            place = random.choice(places)
            posted.remove(place, random.choice(left[place]))


def supported(holds, domains):
    solutions = [each for each in itertools.product(*domains) if holds(*each)]
    return [sorted({each[place] for each in solutions}) for place in range(len(domains))]


def distinct(*values):
    return len(set(values)) == len(values)


def matrix_over(pool):
    return [[pool[k] for k in row] for row in ((0, 1, 2), (3, 1, 4), (2, 4, 0))]


FIVE, THREE, WIDE = range(5), range(3), [-70, 0, 1, 62, 63]
SPARSE = [-20_000, 0, 1, 20_000, 2**60]
ROWS = Random(1).sample(list(itertools.product(FIVE, repeat=3)), 70)
WIDE_ROWS = [tuple(WIDE[v] for v in row) for row in ROWS]
SPARSE_ROWS = [tuple(SPARSE[v] for v in row) for row in ROWS]
ARRAY = [3, 0, 70, 3, 1]
STEPS = {0: {0: 0, 1: 1, 2: 0}, 1: {1: 0}}


def ends_in_one(values):
    states = {0}
    for value in values:
        states = {k % 2 for k in range(6) if k % 3 in states and value in WIDE[k:]}
    return 1 in states


DOMAIN = {
    **{
        f"all_different {name}": (
            lambda *xs: csp.all_different(xs, strength="domain"),
            distinct,
            [pool] * 5,
        )
        for name, pool in {"small": FIVE, "wide": WIDE, "sparse": SPARSE}.items()
    },
    "all_different exempt": (
        lambda *xs: csp.all_different(xs, strength="domain", exempt=0),
        lambda *values: distinct(*filter(None, values)),
        [range(4)] * 5,
    ),
    **{
        f"table {name} {forbidden=}": (
            lambda *xs, rows=rows, forbidden=forbidden: csp.table(xs, rows, forbidden=forbidden),
            lambda *values, rows=rows, forbidden=forbidden: (values in rows) != forbidden,
            [pool] * 3,
        )
        for name, pool, rows in [
            ("small", FIVE, ROWS),
            ("wide", WIDE, WIDE_ROWS),
            ("sparse", SPARSE, SPARSE_ROWS),
        ]
        for forbidden in (False, True)
    },
    "table of pairs": (
        lambda *xs: csp.table(xs, [row[:2] for row in ROWS[:12]]),
        lambda *values: any(row[:2] == values for row in ROWS[:12]),
        [FIVE] * 2,
    ),
    "regular": (
        lambda *xs: csp.regular(xs, STEPS, 0, [0]),
        lambda *values: "1" not in "".join(map(str, values)).replace("11", ""),
        [THREE] * 5,
    ),
    "regular wide": (
        lambda *xs: csp.regular(
            xs, [(k % 3, v, k % 2) for k in range(6) for v in WIDE[k:]], 0, [1]
        ),
        lambda *values: ends_in_one(values),
        [[*WIDE, 5]] * 4,
    ),
    "short table": (
        lambda *xs: csp.table(xs, [(0, csp.ANY, 1), (csp.ANY, 2, 2), (1, 1, csp.ANY), (3, 0, 0)]),
        lambda x, y, z: (x, z) == (0, 1) or y == z == 2 or x == y == 1 or (x, y, z) == (3, 0, 0),
        [range(4)] * 3,
    ),
    "lex_less": (lambda *xs: csp.lex_less(xs[:3], xs[3:]), lambda *v: v[:3] < v[3:], [THREE] * 6),
    "lex_less_equal": (
        lambda *xs: csp.lex_less_equal(xs[:3], xs[3:]),
        lambda *v: v[:3] <= v[3:],
        [THREE] * 6,
    ),
    "increasing": (lambda *xs: csp.increasing(xs), lambda *v: list(v) == sorted(v), [FIVE] * 4),
    "constant element": (
        lambda i, z: csp.element(ARRAY, i) == z,
        lambda i, z: ARRAY[i] == z,
        [FIVE, [0, 1, 2, 3, 70]],
    ),
    "element": (
        lambda i, z, *xs: csp.element(xs, i) == z,
        lambda i, z, *values: values[i] == z,
        [THREE] + [FIVE] * 4,
    ),
    **{
        f"matrix element {name}": (
            lambda i, j, z, pool=pool: csp.element(matrix_over(pool), (i, j)) == z,
            lambda i, j, z, pool=pool: matrix_over(pool)[i][j] == z,
            [THREE, THREE, pool],
        )
        for name, pool in {"small": FIVE, "wide": WIDE}.items()
    },
    "count": (lambda *xs: csp.count(xs, 1) == 2, lambda *v: v.count(1) == 2, [THREE] * 4),
    "is_in": (lambda x: x.is_in([0, 1, 63]), lambda x: x in (0, 1, 63), [WIDE]),
    "equal": (lambda x, y: x + 1 == y, lambda x, y: x + 1 == y, [WIDE] * 2),
    "unequal": (lambda x, y: x + 1 != y, lambda x, y: x + 1 != y, [THREE] * 2),
    "sum differs": (lambda x, y, z: x + 2 * y != z, lambda x, y, z: x + 2 * y != z, [FIVE] * 3),
    "remainder": (lambda x, z: x % 3 == z, lambda x, z: x % 3 == z, [range(-5, 6), FIVE]),
    "abs": (lambda x, z: abs(x) == z, lambda x, z: abs(x) == z, [range(-4, 5), FIVE]),
}

BOUNDS = {
    "all_different": (lambda *xs: csp.all_different(xs, strength="bounds"), distinct, [FIVE] * 4),
    "maximum": (lambda z, *xs: csp.maximum(xs) == z, lambda z, *v: max(v) == z, [FIVE] * 4),
    "minimum": (lambda z, *xs: csp.minimum(xs) == z, lambda z, *v: min(v) == z, [FIVE] * 4),
    "at most": (lambda x, y, z: 3 * x - 2 * y <= z, lambda x, y, z: 3 * x - 2 * y <= z, [FIVE] * 3),
    "plus": (lambda x, y, z: x + y == z, lambda x, y, z: x + y == z, [FIVE] * 3),
    "sum": (lambda *xs: sum(xs) == 7, lambda *values: sum(values) == 7, [FIVE] * 4),
    "two tasks": (
        lambda x, y: csp.no_overlap([csp.Task(x, 3), csp.Task(y, 2)]),
        lambda x, y: x + 3 <= y or y + 2 <= x,
        [range(7)] * 2,
    ),
}


@pytest.mark.parametrize("name", DOMAIN)
def test_every_value_left_is_in_a_solution(name):
    build, holds, pools = DOMAIN[name]
    seen = list(states(build, pools))
    assert len(seen) > 10
    for domains in seen:
        assert supported(holds, domains) == domains


@pytest.mark.parametrize("name", BOUNDS)
def test_every_bound_left_is_in_a_solution_within_the_bounds(name):
    build, holds, pools = BOUNDS[name]
    seen = list(states(build, pools))
    assert len(seen) > 10
    for domains in seen:
        hulls = [range(values[0], values[-1] + 1) for values in domains]
        for values, support in zip(domains, supported(holds, hulls), strict=True):
            assert {values[0], values[-1]} <= set(support)


def bounds(build, *spans):
    posted = Posted(build, [range(low, high + 1) for low, high in spans])
    return [(x.min, x.max) for x in posted.xs] if posted.alive else None


def machine(*durations):
    return lambda *starts: csp.no_overlap(map(csp.Task, starts, durations))


def resource(durations, demands, capacity):
    return lambda *starts: csp.cumulative(map(csp.Task, starts, durations), demands, capacity)


def test_edge_finding_puts_a_task_after_or_before_a_set():
    # The first fits beside either of the others, but not beside both.
    assert bounds(machine(3, 3, 3), (0, 20), (1, 5), (1, 5))[0] == (7, 20)
    assert bounds(machine(3, 3, 3), (-20, 0), (-5, -1), (-5, -1))[0] == (-20, -7)


def test_an_overloaded_window_fails_at_once():
    assert bounds(machine(3, 3, 3), *[(0, 5)] * 3) is None
    assert bounds(resource([2] * 5, [1] * 5, 2), *[(0, 2)] * 5) is None


def test_the_timetable_keeps_a_task_off_compulsory_parts():
    build = resource([4, 2], [2, 2], 3)  # the first surely runs from 3 to 6
    assert bounds(build, (2, 3), (2, 9))[1] == (6, 9)
    assert bounds(build, (2, 3), (0, 5))[1] == (0, 1)


def test_the_timetable_bounds_capacity_demand_and_presence():
    def build(x, demand, capacity, present):
        tasks = [csp.Task(0, 4), csp.Task(9, 1), csp.Task(x, 2, present=present)]
        return csp.cumulative(tasks, [2, demand, 2], capacity)

    assert bounds(build, (0, 3), (0, 9), (0, 3), (0, 1)) == [(0, 3), (0, 3), (2, 3), (0, 0)]


def test_a_task_that_fits_nowhere_demands_less_or_takes_no_time():
    def build(x, duration, demand):
        return csp.cumulative(
            [csp.Task(0, 3), csp.Task(3, 3), csp.Task(x, duration)], [3, 2, demand], 4
        )

    assert bounds(build, (0, 4), (2, 2), (0, 9))[2] == (0, 2)
    assert bounds(build, (0, 2), (2, 2), (0, 9))[2] == (0, 1)
    assert bounds(build, (0, 5), (0, 2), (3, 3))[1] == (0, 0)
    assert bounds(build, (-3, -2), (1, 9), (2, 2))[1] == (1, 3)  # it must end before the first


def test_the_extent_of_rectangles_follows_their_ends():
    def build(top, *ys):
        down = [csp.Task(y, 2) for y in ys]
        below = csp.all_of(task.end <= top for task in down)
        return csp.no_overlap_2d([csp.Task(0, 1)] * len(ys), down) & below

    posted = Posted(build, [[7, 20], *[range(20)] * 4])
    posted.remove(0, 20)
    assert posted.domains() is None


def test_a_chain_cannot_return_to_its_start_and_islands_fail():
    def build(*xs):
        return csp.circuit(xs)

    assert Posted(build, [[1], [2], FIVE, FIVE, FIVE]).domains()[2] == [3, 4]
    assert Posted(build, [THREE] * 3 + [range(3, 6)] * 3).domains() is None


@pytest.mark.parametrize("pool", [THREE, range(-99, 99)])
def test_inverse_passes_each_removal_across(pool):
    posted = Posted(lambda *xs: csp.inverse(xs[:3], xs[3:]), [pool] * 6)
    posted.remove(0, 1)
    assert posted.domains()[4] == [1, 2]


def test_count_distinct_bounds_the_count_and_acts_when_it_is_tight():
    def build(count, *xs):
        return csp.count_distinct(xs) == count

    assert Posted(build, [range(9), [0], [1, 2], [3, 4], [0, 1]]).domains()[0] == [3, 4]
    assert Posted(build, [[2], [0], [4], FIVE]).domains()[3] == [0, 4]
    assert Posted(build, [[3], [0], [4], FIVE]).domains()[3] == [1, 2, 3]


def test_bin_packing_counts_the_space_that_may_stay_empty():
    assert bounds(lambda *xs: csp.bin_packing(xs, [2] * 4, [4, 3]), *[(0, 1)] * 4) is None
