"""Random models on a matrix that are symmetric, or would be but for one rule.

Each rule is a function of a library, some variables and some values. The library is `csp`, or else
`Plain`, which gives the same words their meaning on numbers.
"""

import itertools
import random

import csp


class Plain:
    any_of, maximum, minimum = any, max, min

    def implies(a, b):
        return not a or b

    def all_different(xs, exempt=None):
        xs = [x for x in xs if x != exempt]
        return len(set(xs)) == len(xs)

    def count(xs, value):
        return list(xs).count(value)

    def count_distinct(xs):
        return len(set(xs))

    def element(entries, index):
        return entries[index]

    def table(xs, rows, forbidden=False):
        return (tuple(xs) in rows) != forbidden

    def lex_less_equal(xs, ys):
        return xs <= ys

    def inverse(xs, ys):
        return all(x < len(ys) and ys[x] == i for i, x in enumerate(xs))

    def bin_packing(bins, sizes, capacities):
        pairs = list(zip(bins, sizes, strict=True))
        return all(sum(s for b, s in pairs if b == k) <= c for k, c in enumerate(capacities))

    def Task(start, duration, present=True):
        return range(start, start + duration) if present else range(0)

    def cumulative(tasks, demands, capacity):
        pairs = list(zip(tasks, demands, strict=True))
        return all(sum(d for task, d in pairs if t in task) <= capacity for t in range(20))

    def no_overlap(tasks):
        return Plain.cumulative(tasks, [1] * len(tasks), 1)

    def no_overlap_2d(xs, ys):
        cells = [cell for x, y in zip(xs, ys, strict=True) for cell in itertools.product(x, y)]
        return len(set(cells)) == len(cells)


def is_in(x, values):
    return x in values if isinstance(x, int) else x.is_in(values)


def by_value(v, entries):
    """A list with the first entry in the place `v[0]`, and so on; the last fills the rest."""
    return [entries[min(v.index(k), len(entries) - 1)] for k in range(len(v))]


# `x` has four variables, and `v` all the values in some order.
RULES = [
    lambda lib, x, v: x[0] != x[1],
    lambda lib, x, v: (x[0] == x[1]) | (x[2] != x[3]),
    lambda lib, x, v: (x[0] == x[1]) == (x[2] != v[0]),
    lambda lib, x, v: lib.implies(x[0] == v[0], x[1] != v[1]),
    lambda lib, x, v: lib.implies(is_in(x[0], v[:2]), x[1] == v[0]),
    lambda lib, x, v: lib.implies(x[0] >= 1, x[1] == x[2]),
    lambda lib, x, v: lib.any_of([x[0] == v[0], x[1] == v[0], x[2] == v[1]]),
    lambda lib, x, v: lib.all_different(x[:3], exempt=v[0]),
    lambda lib, x, v: lib.all_different([x[0], x[1], v[0]], exempt=v[1]),
    lambda lib, x, v: lib.all_different([x[0] + 1, x[1] + 1, x[2] + v[0]]),
    lambda lib, x, v: lib.count(x, v[0]) <= 2,
    lambda lib, x, v: lib.count(x, v[0]) >= lib.count(x, v[1]),
    lambda lib, x, v: lib.count_distinct(x[:3]) == 2,
    lambda lib, x, v: lib.element(by_value(v, [x[0], x[1]]), x[2]) != x[3],
    lambda lib, x, v: lib.element(by_value(v, [v[1], v[0]]), x[0]) != x[1],
    lambda lib, x, v: lib.element(by_value(v, [5, 2]), x[0]) + (x[1] == v[0]) <= 5,
    lambda lib, x, v: lib.table(x[:2], [(v[0], v[1]), (v[-1], v[-1])], forbidden=True),
    lambda lib, x, v: lib.table(x[:2], [(a, b) for a in v for b in v if a != v[0] or b == v[1]]),
    lambda lib, x, v: lib.bin_packing(x, [1, 1, 2, 2], by_value(v, [3, 4])),
    lambda lib, x, v: lib.implies(x[3] == v[0], lib.all_different(x[:2])),
    lambda lib, x, v: x[0] + x[1] - x[2] <= 1,
    lambda lib, x, v: x[0] + x[1] != x[2] + x[3],
    lambda lib, x, v: (x[0] + x[1] == 2 * x[2]) == (x[3] == v[0]),
    lambda lib, x, v: (x[0] < x[1]) == (x[2] <= x[3]),
    lambda lib, x, v: x[0] * x[1] <= lib.maximum([x[2], x[3]]),
    lambda lib, x, v: x[0] // (x[1] + 1) <= lib.minimum([x[2], x[3]]),
    lambda lib, x, v: lib.lex_less_equal(x[:2], x[2:]),
    lambda lib, x, v: lib.implies(x[0] == x[3], lib.inverse(x[:2], x[2:])),
    lambda lib, x, v: lib.no_overlap(
        [lib.Task(x[k], 1 + k, present=x[k + 2] == 0) for k in (0, 1)]
    ),
    lambda lib, x, v: lib.cumulative([lib.Task(s, 1) for s in x], [1, 1, 2, 2], 4),
    lambda lib, x, v: lib.no_overlap_2d(
        [lib.Task(s, 1) for s in x[:2]], [lib.Task(x[2], 1), lib.Task(x[3], 1 + v[0])]
    ),
]
COSTS = [
    lambda lib, xs: lib.maximum(xs),
    lambda lib, xs: lib.maximum([x + 1 for x in xs[1:]]),
    lambda lib, xs: -lib.maximum(xs),
    lambda lib, xs: lib.count_distinct(xs),
    lambda lib, xs: -lib.count(xs, 0),
    lambda lib, xs: sum(a == b for a, b in itertools.combinations(xs, 2)),
    lambda lib, xs: sum(xs),
]


class SymmetricModel:
    """Some rules, each repeated for every order of some rows, columns and values."""

    def __init__(self, seed, shapes=((2, 2, 4), (3, 2, 3), (5, 1, 3), (3, 3, 2), (4, 2, 2))):
        rng = random.Random(seed)
        rows, columns, values = rng.choice(shapes)
        self.cells = list(itertools.product(range(rows), range(columns)))
        self.domains = [range(values)] * len(self.cells)
        orders = [some_orders(rng, count) for count in (rows, columns, values)]
        rules = {}
        for rule in rng.sample(RULES, rng.randint(1, 2)):
            cells, v = rng.sample(self.cells, 4), rng.sample(range(values), values)
            for row, column, value in itertools.product(*orders):
                places = tuple(row[r] * columns + column[c] for r, c in cells)
                rules[rule, places, tuple(value[k] for k in v)] = None
        self.rules = list(rules)
        flaw = rng.randrange(6)
        if flaw == 0:
            self.rules.pop(rng.randrange(len(self.rules)))
        elif flaw == 1:
            self.rules[0] = (rng.choice(RULES), *self.rules[0][1:])
        elif flaw == 2:
            self.domains[rng.randrange(len(self.cells))] = rng.sample(range(values), values - 1)
        self.cost = rng.choice(COSTS)

    def stated(self, lib, xs):
        return (rule(lib, [xs[k] for k in places], list(v)) for rule, places, v in self.rules)

    def model(self, has_objective):
        model = csp.Model()
        xs = [model.var(domain) for domain in self.domains]
        model.add(self.stated(csp, xs))
        if has_objective:
            model.minimize(self.cost(csp, xs))
        return model

    def solutions(self):
        return {xs for xs in itertools.product(*self.domains) if all(self.stated(Plain, xs))}


def some_orders(rng, count):
    """All orders of up to three neighbours, with the others left in place."""
    size = min(rng.randint(1, 4), count, 3)
    first = rng.randint(0, count - size)
    return [
        [*range(first), *middle, *range(first + size, count)]
        for middle in itertools.permutations(range(first, first + size))
    ]
