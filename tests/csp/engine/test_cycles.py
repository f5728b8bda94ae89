"""Positive cycles over huge domains fail at once, and only where there is no solution."""

import random
from itertools import combinations, product

import pytest

import csp

HUGE = range(10**9 + 1)
LIMIT = 60  # seconds; creeping across HUGE takes far longer
learning = pytest.mark.parametrize("learn", [False, True, None])


def ring(model, x, y):
    xs = [y, *model.vars(150, HUGE), x]
    return [x < y, *(xs[k] <= xs[k + 1] for k in range(len(xs) - 1))]


def fixed_element(model, x, y):
    index = model.var(range(2))
    return [csp.element([x, model.var(HUGE)], index) < y, y < x, index <= 0]


CYCLES = {
    "two": lambda m, x, y: [x < y, y < x],
    "long": ring,
    "equal": lambda m, x, y: [x + 3 == y, y <= x + 2],
    "plus": lambda m, x, y: [x + m.var(range(1, 9)) == y, y <= x],
    "wide plus": lambda m, x, y: [x + m.var(HUGE[1:]) == y, y <= x],
    "sum": lambda m, x, y: [x + m.var(HUGE[1:]) <= y, y <= x],
    "long sum": lambda m, x, y: [x + sum(m.vars(20, range(3))) < y, y <= x],
    "long equation": lambda m, x, y: [x + sum(m.vars(20, range(3))) == y, y < x],
    "negated": lambda m, x, y: [x + y <= 10**9, x + y > 10**9],
    "weights": lambda m, x, y: [2 * x + m.var([1, 2]) <= 2 * y, 3 * y <= 3 * x + m.var([0, 2])],
    "unequal weights": lambda m, x, y: [2 * x < 3 * y, 3 * y < 2 * x],
    "parity": lambda m, x, y: [2 * x - 2 * y + (z := m.var(range(2))) == 1, z <= 0],
    "maximum": lambda m, x, y: [csp.maximum([m.var(HUGE), x]) < y, y < x],
    "minimum": lambda m, x, y: [csp.minimum([m.var(HUGE), x]) > y, y > x],
    "one large enough": lambda m, x, y: [csp.maximum([m.var(range(5)), x]) > y, y >= x, y > 9],
    "one small enough": lambda m, x, y: [csp.minimum([m.var(HUGE[-5:]), x]) < y, y <= x, y < 10**8],
    "abs": lambda m, x, y: [abs(x - 7) + 7 < y, y < x],
    "negative abs": lambda m, x, y: [abs(x - 10**9) < y, x + y < 10**9],
    "abs from above": lambda m, x, y: [abs(x - 7) > y, y >= x, y > 9],
    "element": fixed_element,
    "holes": lambda m, x, y: [x < (z := m.var(HUGE[::7])), z < y, y < x],
    "onlookers": lambda m, x, y: [x + m.var([1, 2]) == y, y <= x, x // 3 <= m.var(HUGE)],
}


@learning
@pytest.mark.parametrize("kind", CYCLES)
def test_at_the_root(kind, learn):
    model = csp.Model()
    model.add(CYCLES[kind](model, *model.vars(2, HUGE)))
    assert model.solve(learn=learn, time_limit=LIMIT).status is csp.Status.UNSATISFIABLE


@learning
@pytest.mark.parametrize("kind", CYCLES)
def test_closed_by_choices(kind, learn):
    model = csp.Model()
    rules = CYCLES[kind](model, *model.vars(2, HUGE))
    flags = [model.bool_var(), model.bool_var()]
    model.add(csp.implies(flags[min(k, 1)], rule) for k, rule in enumerate(rules))
    model.maximize(sum(flags))
    brancher = csp.in_order(flags, value="max")
    result = model.solve(brancher=brancher, learn=learn, time_limit=LIMIT)
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, 1)


@learning
def test_every_way_out_closes_a_cycle(learn):
    model = csp.Model()
    x, y, z = model.vars(3, HUGE)
    model.add((x < y) | (z < y), y < x, y < z)
    assert model.solve(learn=learn, time_limit=LIMIT).status is csp.Status.UNSATISFIABLE


@learning
def test_a_cycle_of_total_zero_may_creep_through_holes_to_a_solution(learn):
    model = csp.Model()
    x, y = model.var(range(0, 2001, 2)), model.var([*range(1, 2000, 2), 2000])
    model.add(x <= y, y <= x)
    assert model.count(learn=learn) == 1


@learning
@pytest.mark.parametrize("sign", [1, -1])
def test_an_extremum_is_on_a_cycle_only_while_its_other_members_fall_short(sign, learn):
    model = csp.Model()
    flags = is_short, is_beyond = [model.bool_var(), model.bool_var()]
    x, y, other = model.vars(3, range(-(10**9), 10**9))
    extremum = (csp.maximum if sign > 0 else csp.minimum)([x, sign * other])
    model.add(sign * x <= sign * y, sign * y > 9, csp.implies(is_short, other <= 5))
    model.add(csp.implies(is_beyond, sign * extremum > sign * y))
    brancher = csp.in_order([*flags, other], value="max")
    assert model.count(over=flags, brancher=brancher, learn=learn, time_limit=LIMIT) == 3


class Listener(csp.Hooks):
    def __init__(self):
        self.causes, self.nogoods, self.prunings = [], [], 0

    def on_prune(self, change, cause):
        self.prunings += 1

    def on_fail(self, choice, cause):
        self.causes.append(str(cause))

    def on_learn(self, nogood):
        self.nogoods.append(nogood)


def test_hooks_get_the_constraints_of_the_cycle_and_a_nogood_of_its_conditions():
    model = csp.Model()
    x, y, z = (model.var(HUGE, name) for name in "xyz")
    flags = a, _, b = [model.bool_var(name) for name in ("a", "idle", "b")]
    model.add(y <= z, name="onlooker")
    model.add(csp.implies(a, x < y), name="there")
    model.add(csp.implies(b, y < x), name="back")
    brancher, listener = csp.in_order(flags, value="max"), Listener()
    model.solve(brancher=brancher, learn=True, hooks=[listener], time_limit=LIMIT)
    assert listener.causes in (["there and back"], ["back and there"])
    (nogood,) = listener.nogoods
    assert len(nogood) == 2
    assert {str(statement.variable) for statement in nogood}.isdisjoint("xyz")
    assert listener.prunings < 1000


def earliest(size, edges):
    """Bellman-Ford: the least values from 0 on with `v[i] + gap <= v[j]`, or None."""
    values = [0] * size
    for _ in range(size + 1):
        before = list(values)
        for i, gap, j in edges:
            values[j] = max(values[j], values[i] + gap)
        if values == before:
            return values
    return None


def random_rule(rng, xs, flags):
    """A constraint, and the function from the flags' values to the edges that it then means."""
    i, j, k = rng.sample(range(len(xs)), 3)
    f, gap, scale = rng.randrange(len(flags)), rng.randint(-4, 4), rng.randint(2, 3)
    x, y, z, flag = xs[i], xs[j], xs[k], flags[f]
    return rng.choice(
        [
            (x + gap <= y, lambda on: [(i, gap, j)]),
            (x + gap == y, lambda on: [(i, gap, j), (j, -gap, i)]),
            (x + gap + 3 * flag <= y, lambda on: [(i, gap + 3 * on[f], j)]),
            (x + gap - 3 * flag <= y, lambda on: [(i, gap - 3 * on[f], j)]),
            (x + flag == y, lambda on: [(i, on[f], j), (j, -on[f], i)]),
            (scale * x + flag <= scale * y, lambda on: [(i, on[f], j)]),
            (csp.maximum([x, z]) + gap <= y, lambda on: [(i, gap, j), (k, gap, j)]),
            (x + gap <= csp.minimum([y, z]), lambda on: [(i, gap, j), (i, gap, k)]),
            # Only an element whose index is fixed is an edge, so this one's is chosen first.
            (csp.element([x, z], flags[0]) + gap <= y, lambda on: [(k if on[0] else i, gap, j)]),
        ]
    )


def random_system(seed):
    """Each flag switches one rule on, and perhaps another off. Also the least values of the
    integers, for each assignment of the flags that has any."""
    rng, model = random.Random(seed), csp.Model()
    flags, xs = [model.bool_var() for _ in range(5)], model.vars(rng.randint(3, 5), HUGE)
    switched = []
    for place, flag in enumerate(flags):
        for side in (1, 0)[: rng.randint(1, 2)]:
            rule, edges = random_rule(rng, xs, flags)
            model.add(csp.implies(flag == side, rule))
            switched.append((place, side, edges))
    least = {
        on: earliest(
            len(xs), [e for p, side, edges in switched if on[p] == side for e in edges(on)]
        )
        for on in product((0, 1), repeat=len(flags))
    }
    return model, flags, xs, {on: values for on, values in least.items() if values}


@learning
@pytest.mark.parametrize("seed", range(25))
def test_random_systems_against_bellman_ford(seed, learn):
    model, flags, xs, least = random_system(seed)
    options = {"learn": learn, "time_limit": LIMIT, "brancher": csp.in_order(flags + xs)}
    found = [tuple(each[flags]) for each in model.solutions(over=flags, **options)]
    assert sorted(found) == sorted(least)
    model.minimize(xs[0] - 3 * sum(flags))
    result = model.solve(**options)
    assert result.status is (csp.Status.OPTIMAL if least else csp.Status.UNSATISFIABLE)
    assert result.objective == min((v[0] - 3 * sum(on) for on, v in least.items()), default=None)


@learning
@pytest.mark.parametrize("seed", range(20))
def test_random_disjunctions_against_bellman_ford(seed, learn):
    """The model has no Booleans, so the default search must find the conditions by itself."""
    rng, model = random.Random(seed), csp.Model()
    xs = model.vars(4, HUGE)
    edges = [(i, rng.randint(0, 3), j) for i, j in (rng.sample(range(4), 2) for _ in range(14))]
    clauses = list(zip(edges[::2], edges[1::2], strict=True))
    for clause in clauses:
        first, second = (xs[i] + gap <= xs[j] for i, gap, j in clause)
        model.add(first | second)
    model.minimize(xs[0])
    best = min((v[0] for each in product(*clauses) if (v := earliest(4, each))), default=None)
    result = model.solve(learn=learn, time_limit=LIMIT)
    assert result.status is (csp.Status.UNSATISFIABLE if best is None else csp.Status.OPTIMAL)
    assert result.objective == best


@learning
@pytest.mark.parametrize("seed", range(10))
def test_orders_of_tasks_against_bellman_ford(seed, learn):
    rng, model = random.Random(seed), csp.Model()
    lengths = [rng.randint(1, 9) for _ in range(4)]
    tasks = [csp.Task(model.var(HUGE), length) for length in lengths]
    lags = [(i, rng.randint(-9, 3), j) for i, j in (rng.sample(range(4), 2) for _ in range(4))]
    model.add(csp.no_overlap(tasks), (tasks[i].start + lag <= tasks[j].start for i, lag, j in lags))
    model.minimize(csp.maximum([task.end for task in tasks]))
    ways = [[(i, lengths[i], j), (j, lengths[j], i)] for i, j in combinations(range(4), 2)]
    schedules = filter(None, (earliest(4, [*lags, *order]) for order in product(*ways)))
    best = min((max(map(sum, zip(each, lengths, strict=True))) for each in schedules), default=None)
    result = model.solve(learn=learn, time_limit=LIMIT)
    assert result.status is (csp.Status.OPTIMAL if best else csp.Status.UNSATISFIABLE)
    assert result.objective == best
