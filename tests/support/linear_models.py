"""Small random models that suit a linear relaxation, with every solution's cost by brute force."""

from itertools import pairwise, permutations, product
from random import Random

import csp

# The sizes of weights, how far domains lie from 0, and the distance between a domain's values.
SCALES = {
    "plain": ([30], 0, 1),
    "huge weights": ([10**15], 0, 1),
    "mixed weights": ([3, 10**6, 10**15], 0, 1),
    "weights at the limit": ([2**60 // 40], 0, 1),
    "far from zero": ([30], 10**15, 1),
    "values at the limit": ([1], 2**60 // 12, 1),
    "sparse values": ([30], 0, 10**14 + 31),
}


class Program:
    """Sums, some of them under a condition, around one assignment that satisfies most."""

    def __init__(self, scale, seed):
        self.random = random = Random(f"{scale} {seed}")
        self.sizes, far, unit = SCALES[scale]
        self.model, domains = csp.Model(), []
        for length in random.choice([[2] * 9, [2, 2, 2, 3, 4, 5], [2, 6, 7, 8], [2, 15, 20]]):
            low = random.choice([0, 0, -1, far, -far])
            domains.append([low + unit * step for step in range(length)])
        self.x = [self.model.var(values) for values in domains]
        self.planted = [random.choice(values) for values in domains]
        solutions = list(product(*domains))
        for _ in range(random.randint(2, 5)):
            constraint, holds = self.rule()
            self.model.add(constraint)
            solutions = list(filter(holds, solutions))
        self.cost = self.weighted(len(domains))
        self.model.minimize(self.cost(self.x))
        self.costs = {values: self.cost(values) for values in solutions}

    def weight(self):
        return self.random.choice([-1, 1]) * self.random.randint(1, self.random.choice(self.sizes))

    def weighted(self, count):
        weights = {k: self.weight() for k in self.random.sample(range(len(self.x)), count)}
        return lambda v: sum(weight * v[k] for k, weight in weights.items())

    def rule(self):
        random = self.random
        total = self.weighted(random.randint(len(self.x) // 2 + 1, len(self.x)))
        limit, kind = total(self.planted), random.randrange(8)
        if kind == 0:
            limit += random.random() < 0.2
            return total(self.x) == limit, lambda v: total(v) == limit
        if kind > 2:
            limit += random.choice([0, -1, abs(self.weight())])
            return total(self.x) <= limit, lambda v: total(v) <= limit
        k = random.randrange(len(self.x))
        value = self.planted[k]
        if kind == 1:
            either = (self.x[k] == value) | (total(self.x) < limit)
            return either, lambda v: v[k] == value or total(v) < limit
        implication = csp.implies(self.x[k] >= value, total(self.x) <= limit)
        return implication, lambda v: v[k] < value or total(v) <= limit


class Routes:
    """A circuit along which a level, such as a load or a time, must rise from stop to stop. The
    other nodes are depots. Some arcs are fixed or missing, and successors may have offsets."""

    KINDS = ("tour", "loads", "windows", "negative gains", "exact gains")

    def __init__(self, kind, seed):
        self.random = random = Random(f"{kind} {seed}")
        self.model, nodes = csp.Model(), random.randint(6, 7)
        planted = _successors([0, *random.sample(range(1, nodes), nodes - 1)])
        heads = [
            {planted[tail], *random.sample(range(nodes), random.choice([0, 1, 4, *[nodes] * 7]))}
            for tail in range(nodes)
        ]
        self.offsets = [random.choice([0, 0, 0, -1, 100]) for _ in range(nodes)]
        self.x = [self.model.var([h - self.offsets[k] for h in heads[k]]) for k in range(nodes)]
        after = [x + offset for x, offset in zip(self.x, self.offsets, strict=True)]
        self.model.add(csp.circuit(after))

        self.is_exact = kind == "exact gains"
        stops = [] if kind == "tour" else range(random.randint(1, 3), nodes)
        self.windows, self.gains = self.limits(kind, stops)
        level = {k: self.model.var(range(a, b + 1)) for k, (a, b) in self.windows.items()}
        for (tail, head), gain in self.gains.items():
            reached = level[tail] + gain
            step = level[head] == reached if self.is_exact else level[head] >= reached
            self.model.add(csp.implies(after[tail] == head, step))

        # Nodes lie in clusters, which tempts the relaxation into subtours.
        spots = [40 * random.randrange(3) + random.randrange(9) for _ in range(nodes)]
        lengths = [[abs(a - b) + random.randrange(9) for b in spots] for a in spots]
        self.model.minimize(sum(map(csp.element, lengths, after)))
        self.costs = {}  # by the values of `x`
        for rest in permutations(range(1, nodes)):
            tour = _successors([0, *rest])
            if all(tour[k] in heads[k] for k in range(nodes)) and self.fits([0, *rest]):
                values = tuple(tour[k] - self.offsets[k] for k in range(nodes))
                self.costs[values] = sum(lengths[k][tour[k]] for k in range(nodes))

    def limits(self, kind, stops):
        random, base = self.random, self.random.choice([0, 0, -50, 10**12])
        arcs = list(permutations(stops, 2))
        if kind == "loads":
            demands, room = {k: random.randint(1, 9) for k in stops}, random.randint(11, 20)
            windows = {k: (base + demands[k], base + room) for k in stops}
            return windows, {(tail, head): demands[head] for tail, head in arcs}
        opens = {k: base + random.randrange(12) for k in stops}
        windows = {k: (opens[k], opens[k] + random.randint(2, 14)) for k in stops}
        least = 2 if kind == "windows" else -4
        return windows, {arc: random.randint(least, 9) for arc in arcs if random.random() < 0.95}

    def fits(self, order):
        """Follows the interval of the levels that are possible at each stop."""
        low = high = None
        for tail, head in pairwise(order):
            first, last = self.windows.get(head, (0, 0))
            if (gain := self.gains.get((tail, head))) is not None:
                first = max(first, low + gain)
                last = min(last, high + gain) if self.is_exact else last
            if first > last:
                return False
            low, high = first, last
        return True


def _successors(order):
    return dict(pairwise([*order, order[0]]))
