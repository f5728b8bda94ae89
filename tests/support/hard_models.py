"""Random models that take many failures to solve, each made of one family of constraints.

A family gives a constraint and its rule, which maps columns of values `v` to a mask with NumPy.
Loose constraints are added until few solutions are left, and the rules alone tell which those are.
"""

import operator
from functools import partial, reduce
from itertools import combinations, pairwise, permutations
from random import Random

import numpy as np

import csp

UNITS = {"narrow": 1, "wide": 23, "huge": 10**9 + 7, "unlisted": 17}  # between a domain's values
ORDERS = [operator.lt, operator.ge]
COMPARISONS = [*ORDERS, operator.ne, operator.eq]
NODES = 8
FEW = 30


class HardModel:
    def __init__(self, family, shape, seed):
        self.random = Random(f"{family} {shape} {seed}")
        self.model, self.shape, self.unit = csp.Model(), shape, UNITS[shape]
        self.draw, self.is_crowded = FAMILIES[family], family.startswith("crowded")
        # The small variables come first and take 0, 1 or 2; the others take multiples of the unit.
        self.small, size = SIZES.get(family, (0, 12))
        v = self.permuted(family) if family in ("inverse", "circuit") else self.free(shape, size)
        for _ in range(300):
            if len(v[0]) <= FEW:
                break
            constraint, rule = self.clause()
            if 0.6 < (kept := rule(v)).mean() < 1:
                self.model.add(constraint)
                v = v[:, kept]
        self.solutions = sorted(map(tuple, v.T.tolist()))

    def free(self, shape, size):
        domains = [range(3)] * self.small
        self.x = self.model.vars(self.small, range(3), "small")
        for place in range(size):
            domains.append(values := [self.unit * k for k in sorted(self.sample(range(-1, 5), 4))])
            if shape == "unlisted":  # the search itself finds the holes
                self.x.append(x := self.model.var(range(values[0], values[-1] + 1), f"x{place}"))
                self.model.add((x <= a) | (x >= b) for a, b in pairwise(values))
            else:
                self.x.append(self.model.var(values, f"x{place}"))
        self.probe = np.array([self.random.choices(values, k=200) for values in domains])
        rules, expected = [], float(np.prod([len(values) for values in domains]))
        for _ in range(2000):
            if expected <= 10:
                break
            constraint, rule = self.draw(self)
            kept = rule(self.probe)
            if (
                kept[0] and (0 if self.is_crowded else 0.55) < kept.mean() < 0.95
            ):  # the first probe stays a solution
                self.model.add(constraint)
                rules.append(rule)
                expected *= kept.mean()
        return joined(domains, rules)

    def permuted(self, family):
        self.unit, self.x = 1, self.model.vars(NODES, range(NODES), "x")
        rows = np.array(list(permutations(range(NODES))))
        if family == "inverse":
            back = self.model.vars(NODES, range(NODES), "back")
            self.model.add(csp.inverse(self.x, back))
            self.x += back
            rows = np.hstack([rows, rows.argsort(axis=1)])
        else:
            self.model.add(csp.circuit(self.x))
            tours = rows[rows[:, 0] == 0]
            rows = np.take_along_axis(np.roll(tours, -1, axis=1), tours.argsort(axis=1), axis=1)
        self.probe = rows[self.sample(range(len(rows)), 200)].T
        return rows.T

    def sample(self, items, least, most=None):
        return self.random.sample(items, self.random.randint(least, most or least))

    def some(self, least, most=None):
        return self.sample(range(self.small, len(self.x)), least, most)

    def multiple(self, low=-1, high=4):
        return self.unit * self.random.randint(low, high)

    def compared(self, expression, column):
        """Orders alone would be easy, so most are a choice of values."""
        values = column(self.probe).tolist()
        if self.random.random() < 0.6:
            kept = [value for value in sorted(set(values)) if self.random.random() < 0.7]
            if self.shape in ("narrow", "huge"):
                return expression.is_in(kept), lambda v: np.isin(column(v), kept)
            lost = sorted(set(values) - set(kept))  # `is_in` would make hundreds of holes
            return csp.all_of(expression != k for k in lost), lambda v: ~np.isin(column(v), lost)
        compare, value = self.random.choice(COMPARISONS), self.random.choice(values)
        return compare(expression, value), lambda v: compare(column(v), value)

    def atom(self):
        """One that holds about half of the time."""
        place, compare = self.random.randrange(len(self.x)), self.random.choice(COMPARISONS)
        values = sorted(set(self.probe[place].tolist()))
        value = values[len(values) // 2] if compare in ORDERS else self.random.choice(values)
        return compare(self.x[place], value), lambda v: compare(v[place], value)

    def weighted(self, least, most):
        weights = {k: self.random.choice([-3, -2, -1, 1, 1, 2]) for k in self.some(least, most)}
        return lambda v: sum(weight * v[k] for k, weight in weights.items())

    def linear(self, least=2, most=4):
        total = self.weighted(least, most)
        return self.compared(total(self.x), total)

    def residue(self):
        total, modulus = self.weighted(2, 2), self.random.randint(3, 5)
        return total(self.x) % modulus != 0, lambda v: total(v) % modulus != 0

    def clause(self):
        atoms, rules = zip(*(self.atom() for _ in range(3)), strict=True)
        return csp.any_of(atoms), lambda v: reduce(operator.or_, (rule(v) for rule in rules))

    def reified(self):
        (a, p), (b, q), (c, r) = self.linear(2, 3), self.linear(2, 2), self.atom()
        return self.random.choice(
            [
                (csp.implies(c, a), lambda v: ~r(v) | p(v)),
                ((a ^ b) | c, lambda v: (p(v) ^ q(v)) | r(v)),
                (a == b, lambda v: p(v) == q(v)),
                (a + b + c != 1, lambda v: p(v).astype(int) + q(v) + r(v) != 1),
            ]
        )

    def element(self):
        x, (*places, other), (i, j) = self.x, self.some(4), self.sample(range(self.small), 2)
        if self.random.random() < 0.3:
            entries = [self.multiple() for _ in range(5)]
            found = csp.element(entries, x[i] + x[j]) - x[other]
            return self.compared(found, lambda v: np.array(entries)[v[i] + v[j]] - v[other])
        found = csp.element([x[k] for k in places], x[i]) - x[other]
        return self.compared(found, lambda v: np.choose(v[i], v[places]) - v[other])

    def extremum(self):
        def side():
            places = self.some(2, 3)
            ours, numpys = self.random.choice([(csp.minimum, np.min), (csp.maximum, np.max)])
            return ours([self.x[k] for k in places]), lambda v: numpys(v[places], axis=0)

        (a, p), (b, q) = side(), side()
        return self.compared(a - b, lambda v: p(v) - q(v))

    def different(self, strength=None, exempt=None):
        shifts = {place: self.multiple(-1, 1) for place in self.some(3, 6)}

        def rule(v):
            pairs = combinations([v[k] + shift for k, shift in shifts.items()], 2)
            return reduce(operator.and_, ((a != b) | (a == exempt) for a, b in pairs))

        options = {"strength": strength or self.random.choice(["value", "bounds", "domain"])}
        if exempt is not None:
            options["exempt"] = exempt
        return csp.all_different([self.x[k] + by for k, by in shifts.items()], **options), rule

    def exempting(self):
        return self.different(exempt=self.multiple(0, 3))

    def table(self):
        places, is_forbidden = self.some(3), self.random.random() < 0.2
        cube = np.array(self.random.choices([True, False], [7, 3], k=6**3)).reshape(6, 6, 6)
        rows = ((np.argwhere(cube != is_forbidden) - 1) * self.unit).tolist()
        constraint = csp.table([self.x[k] for k in places], rows, forbidden=is_forbidden)
        return constraint, lambda v: cube[tuple(v[places] // self.unit + 1)]

    def counting(self):
        places, value = self.random.choices(range(len(self.x)), k=7), self.multiple()
        counted = csp.count([self.x[k] for k in places], value)
        return self.compared(counted, lambda v: (v[places] == value).sum(axis=0))

    def varying(self, low, high, unit=1):
        """A constant or, one time in four, an expression."""
        place, least = self.random.randrange(self.small), self.random.randint(low, high)
        if self.random.random() < 0.75:
            return lambda v: unit * least
        return lambda v: unit * (v[place] + least - 1)

    def task(self, place):
        """It, and the columns of its start and its end. An absent task takes no time."""
        length, shift = self.varying(1, 2, self.unit), self.multiple(-3, 3)
        present, rule = self.atom() if self.random.random() < 0.2 else (True, lambda v: 1)
        task = csp.Task(self.x[place] + shift, length(self.x), present=present)
        return task, lambda v: (v[place] + shift, v[place] + shift + length(v) * rule(v))

    def no_overlap(self):
        tasks, spans = zip(*map(self.task, self.some(3, 4)), strict=True)
        return csp.no_overlap(tasks), lambda v: fits([(*span(v), 1) for span in spans], 1)

    def cumulative(self):
        tasks, spans = zip(*map(self.task, self.some(3, 5)), strict=True)
        demands, room = [self.varying(1, 2) for _ in tasks], self.varying(2, 3)
        constraint = csp.cumulative(tasks, [each(self.x) for each in demands], room(self.x))
        boxes = list(zip(spans, demands, strict=True))
        return constraint, lambda v: fits([(*span(v), h(v)) for span, h in boxes], room(v))

    def crowded_values(self):
        """Hall sets need few values to spare, and no gaps between them."""
        places, strength = self.some(4, 6), self.random.choice(["bounds", "domain"])
        members = [self.x[k] // self.unit for k in places]
        constraint = csp.all_different(members, strength=strength)
        return constraint, lambda v: np.diff(np.sort(v[places], axis=0), axis=0).all(axis=0)

    def crowded_tasks(self):
        """So do edge finding and the check of energy."""
        room = self.random.randint(1, 2)
        lengths = {k: self.multiple(1, 2) for k in self.some(3 * room, 3 * room + 1)}
        tasks = [csp.Task(self.x[k], length) for k, length in lengths.items()]
        constraint = csp.no_overlap(tasks)
        if room > 1:
            constraint = csp.cumulative(tasks, [1] * len(tasks), room)
        return constraint, lambda v: fits([(v[k], v[k] + n, 1) for k, n in lengths.items()], room)

    def users(self, kind):
        (a, b), gap = self.some(2), self.multiple(1, 2)
        constraint, (other, held) = Apart([self.x[a], self.x[b]], gap, kind), self.atom()
        if self.random.random() < 0.7:
            return constraint, lambda v: abs(v[a] - v[b]) >= gap
        return constraint | other, lambda v: (abs(v[a] - v[b]) >= gap) | held(v)

    def mixed(self):
        family = self.random.choice(
            sorted(FAMILIES.keys() - {"mixed", "crowded values", "crowded tasks"})
        )
        (constraint, rule), (other, held) = FAMILIES[family](self), self.atom()
        join = self.random.choice([lambda a, _: a, operator.or_, operator.xor])
        return join(constraint, other), lambda v: join(rule(v), held(v))


def joined(domains, rules):
    """The assignments that pass, built a variable at a time. A rule applies as soon as it can."""
    v = np.zeros((0, 1), int)
    for values in domains:
        v = np.vstack([np.tile(v, len(values)), np.repeat(values, v.shape[1])])
        waiting = []
        for rule in rules:
            try:
                rule(v[:, :1])
            except IndexError:
                waiting.append(rule)
            else:
                v = v[:, rule(v)]
        rules = waiting
    assert not rules
    return v


def fits(boxes, room):
    """A load is highest when some task starts."""
    loads = (sum(h * ((a <= time) & (time < b)) for a, b, h in boxes) for time, _, _ in boxes)
    return reduce(operator.and_, (load <= room for load in loads))


class Apart(csp.Constraint):
    trusted = True

    def __init__(self, xs, gap, kind):
        super().__init__(xs)
        self.gap, self.kind = gap, kind

    def holds(self, values):
        return abs(values[0] - values[1]) >= self.gap

    def propagators(self, builder):
        x, y = builder.vars(self.scope)
        yield self.kind(x, y, self.gap)
        yield self.kind(y, x, self.gap)


class KeepApart(csp.Propagator):
    """If x cannot be far enough below y, it is above it."""

    def __init__(self, x, y, gap):
        super().__init__([x, y], wake_on=csp.Event.BOUNDS)
        self.x, self.y, self.gap = x, y, gap

    def propagate(self, store):
        x, y = self.x, self.y
        return x.min + self.gap <= y.max or store.set_min(x, y.min + self.gap)


class KeepApartWithReason(KeepApart):
    def explain(self, reason):
        x, y, top = self.x, self.y, reason.max(self.y)
        return (
            reason.add(y, csp.Relation.LE, top)
            and reason.add(x, csp.Relation.GE, top - self.gap + 1)
            and reason.add(y, csp.Relation.GE, reason.value - self.gap)
        )


FAMILIES = {
    "linear": HardModel.linear,
    "arithmetic": HardModel.residue,
    "clauses": HardModel.clause,
    "reified": HardModel.reified,
    "element": HardModel.element,
    "extremum": HardModel.extremum,
    "different by value": partial(HardModel.different, strength="value"),
    "different by bounds": partial(HardModel.different, strength="bounds"),
    "different by domain": partial(HardModel.different, strength="domain"),
    "different but exempt": HardModel.exempting,
    "inverse": HardModel.clause,
    "circuit": HardModel.clause,
    "table": HardModel.table,
    "count": HardModel.counting,
    "no_overlap": HardModel.no_overlap,
    "cumulative": HardModel.cumulative,
    "crowded values": HardModel.crowded_values,
    "crowded tasks": HardModel.crowded_tasks,
    "user": partial(HardModel.users, kind=KeepApart),
    "user with reasons": partial(HardModel.users, kind=KeepApartWithReason),
    "mixed": HardModel.mixed,
}
# How many small variables and how many others, so that neither solver nor rules take long.
SIZES = {
    "linear": (0, 9),
    "arithmetic": (0, 8),
    "clauses": (0, 16),
    "reified": (0, 7),
    "element": (4, 6),
    "extremum": (0, 9),
    "table": (0, 9),
    "count": (0, 8),
    "no_overlap": (2, 7),
    "cumulative": (2, 6),
    "crowded values": (0, 10),
    "crowded tasks": (0, 9),
    "mixed": (2, 6),
}
