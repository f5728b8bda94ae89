"""Random nested models, each with its meaning in plain Python beside it."""

import itertools
import operator
import random

import csp
from tests.support.terms import (
    NoValue,
    Term,
    applied,
    are_inverse,
    at,
    both,
    condition,
    constant,
    defined,
    fits,
    gathered,
    is_circuit,
    is_odd,
    moments,
    packs,
)

COMPARISONS = [operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt]
LABELS = ["red", "green", None, (1, 2)]


class Below(csp.Propagator):
    def __init__(self, x, y):
        super().__init__([x, y], wake_on=csp.Event.BOUNDS)
        self.x, self.y = x, y

    def propagate(self, store):
        return store.set_max(self.x, self.y.max - 1) and store.set_min(self.y, self.x.min + 1)


class Rising(csp.Constraint):
    """a < b < c, by way of a propagator, a constraint and a helper that is left free."""

    def holds(self, values):
        return values[0] < values[1] < values[2]

    def propagators(self, builder):
        builder.new_var(0, 1)
        yield Below(*builder.vars(self.scope[:2]))
        yield self.scope[1] < self.scope[2]


class Decimal(csp.Variable):
    def decode(self, values):
        return 10 * values[0] + values[1]


class RandomModel:
    def __init__(self, seed, *, integers=None, rules=(1, 3), far=(-70, 70)):
        self.far = far
        self.random = random.Random(seed)
        self.model = csp.Model()
        self.domains, self.variables, self.made = [], [], []
        self.integers = [self.var(self.domain()) for _ in range(integers or self.between(2, 3))]
        self.flags = [self.var([False, True])]
        self.labelled, self.sets, self.tasks = [], [], []
        self.pick([self.add_labels, self.add_sets, self.add_tasks, lambda: None])()
        self.rules = [self.loose_constraint() for _ in range(self.between(*rules))]
        for place, rule in enumerate(self.rules):
            self.model.add(rule.expression, name=str(place))

    def pick(self, options):
        return self.random.choice(options)

    def between(self, low, high):
        return self.random.randint(low, high)

    def assignments(self):
        return itertools.product(*self.domains)

    def solutions(self, rules=None):
        rules = self.rules if rules is None else rules
        return [each for each in self.assignments() if all(rule.value(each) for rule in rules)]

    def add_objective(self):
        """Returns the objective's value, as a function of an assignment, and `min` or `max`."""
        goal, sign = self.number(2), self.pick([1, -1])
        (self.model.minimize if sign > 0 else self.model.maximize)(goal.expression)
        wishes = [(self.between(0, 4), self.constraint(1)) for _ in range(self.between(0, 3))]
        for weight, wish in wishes:
            self.model.prefer(wish.expression, weight=weight)

        def value(assignment):
            broken = sum(weight for weight, wish in wishes if not wish.value(assignment))
            try:
                return goal.value(assignment) + sign * broken
            except NoValue:
                return None

        return value, min if sign > 0 else max

    # Variables

    def domain(self):
        low = self.pick([-2, -1, 0, 0, 0, 1])
        scattered = self.random.sample(self.pick([range(-3, 5), [-1, 0, 1, 2, *self.far]]), 3)
        return self.pick([range(low, low + self.between(1, 4)), range(3), scattered])

    def var(self, domain):
        return self.adopt(self.model.var(domain), domain)

    def adopt(self, variable, domain):
        self.domains.append(domain)
        self.variables.append(variable)
        return Term(variable, operator.itemgetter(len(self.domains) - 1))

    def add_labels(self):
        self.labelled = [self.var(["red", *self.random.sample([*LABELS[1:], 0, 1], 2)])]
        self.labelled.append(self.var(["green", "red"]))

    def add_sets(self):
        for universe in ([0, 1], self.pick([[1], [1, "red"]])):
            s = self.model.set_var(universe)
            flags = gathered([self.adopt(part, [False, True]) for part in s.parts])
            self.sets.append(
                Term(s, lambda a, u=universe, f=flags: frozenset(itertools.compress(u, f.value(a))))
            )

    def add_tasks(self):
        for _ in range(3):
            start = self.pick(self.integers)
            length = self.pick([*map(constant, (0, 1, 2, 2)), both(lambda x: x % 3, self.leaf())])
            present = self.pick([constant(True), constant(True), self.flags[0]])
            self.tasks.append(
                applied(
                    lambda s, d, p: csp.Task(s, d, present=p),
                    lambda s, d, p: (s, d, s + d) if p else None,
                    *(start, length, present),
                )
            )

    # Expressions

    def leaf(self):
        return self.pick(self.integers * 2 + self.flags)

    def operand(self, depth):
        return self.number(depth) if self.between(0, 3) else constant(self.between(-2, 3))

    def operands(self, depth, size=None):
        return gathered([self.operand(depth) for _ in range(size or self.between(1, 3))])

    def anything(self, depth):
        if not self.labelled or not self.between(0, 2):
            return self.number(depth)
        array = gathered([*self.labelled, constant("red"), self.leaf()])
        return self.pick([*self.labelled, applied(csp.element, at, array, self.leaf())])

    def anythings(self, depth, size=None):
        return gathered([self.anything(depth) for _ in range(size or self.between(1, 3))])

    def number(self, depth):
        if depth <= 0 or not self.between(0, 3):
            return self.leaf()
        if self.made and not self.between(0, 7):
            return self.pick(self.made)
        self.made.append(self.new_number(depth - 1))
        return self.made[-1]

    def new_number(self, depth):
        def two():
            return self.random.sample([self.number(depth), self.operand(depth)], 2)

        def partial(function, is_defined, *terms):
            return applied(function, lambda a, b: defined(is_defined(b)) or function(a, b), *terms)

        def power():
            small = [both(lambda x: x % 5 - 2, x) for x in (self.number(depth), self.leaf())]
            exponent = self.pick([small[1], constant(self.between(-1, 3))])
            return partial(operator.pow, lambda b: b >= 0, small[0], exponent)

        def lookup():
            keys = self.random.sample(["red", -1, 0, 1, 2], 3)
            entries = both(lambda xs: dict(zip(keys, xs, strict=True)), self.operands(depth, 3))
            return applied(csp.element, at, entries, self.anything(depth))

        def matrix():
            rows = gathered([self.operands(0, 2), self.operands(0)])
            index = gathered([self.number(depth), self.operand(depth)])
            return applied(csp.element, lambda m, i: at(at(m, i[0]), i[1]), rows, index)

        kinds = [
            lambda: both(self.pick([operator.add, operator.sub, operator.mul]), *two()),
            lambda: both(operator.add, self.leaf(), constant(self.between(-2, 2))),
            lambda: both(sum, gathered([self.number(depth) for _ in range(3)])),
            lambda: both(self.pick([abs, operator.neg, operator.pos]), self.number(depth)),
            lambda: partial(self.pick([operator.floordiv, operator.mod]), bool, *two()),
            lambda: applied(csp.minimum, min, self.operands(depth)),
            lambda: applied(csp.maximum, max, self.operands(depth)),
            lambda: applied(csp.element, at, self.operands(depth), self.operand(depth)),
            lambda: applied(csp.count, list.count, self.anythings(depth), self.anything(depth)),
            lambda: applied(csp.count_distinct, lambda xs: len(set(xs)), self.anythings(depth)),
            lambda: applied(Decimal, lambda xs: 10 * xs[0] + xs[1], self.operands(0, 2)),
            lambda: self.constraint(depth),
            *(power, lookup, matrix),
        ]
        if self.sets:
            kinds += [lambda: applied(operator.attrgetter("size"), len, self.set())] * 3
        return self.pick(kinds)()

    def set(self):
        other = self.pick([*self.sets, constant(frozenset([1, 2]))])
        combine = self.pick([operator.or_, operator.and_, operator.xor, operator.sub])
        pair = self.random.sample([self.pick(self.sets), other], 2)
        return self.pick([*self.sets, both(combine, *pair)])

    # Constraints

    def loose_constraint(self):
        """Few are kept that hardly ever hold, or most models would have no solution."""
        while True:
            rule = self.constraint(self.between(1, 3))
            samples = [tuple(map(self.pick, self.domains)) for _ in range(8)]
            if 1 < sum(map(rule.value, samples)) < 8 or not self.between(0, 7):
                return rule

    def constraint(self, depth):
        kinds = [self.comparison, self.comparison, self.globally, self.globally]
        kinds += [self.logical] * 3 * (depth > 0)
        kinds += [self.on_sets] * 2 * bool(self.sets) + [self.on_tasks] * 3 * bool(self.tasks)
        return self.pick(kinds)(depth - 1)

    def comparison(self, depth):
        if self.between(0, 2):
            compare = self.pick(COMPARISONS)
            sides = [self.number(depth + 1), self.operand(depth + 1)]
        else:
            compare, sides = self.pick(COMPARISONS[:2]), [self.anything(depth) for _ in range(2)]
            if self.labelled and self.between(0, 1):
                sides = [self.pick(self.labelled), constant("red")]
        return condition(compare, compare, *self.random.sample(sides, 2))

    def logical(self, depth):
        a = self.constraint(depth)
        b = self.pick([self.constraint(depth)] * 6 + [*self.flags, *map(constant, (True, False))])
        return self.pick(
            [
                lambda: applied(operator.invert, operator.not_, a),
                lambda: applied(operator.invert, operator.not_, self.globally(depth)),
                lambda: both(self.pick([operator.and_, operator.or_, operator.xor]), b, a),
                lambda: both(operator.xor, both(operator.xor, a, b), self.constraint(0)),
                lambda: applied(csp.implies, operator.le, *self.random.sample([a, b], 2)),
                lambda: applied(csp.all_of, all, gathered([a, b][: self.between(0, 2)])),
                lambda: applied(csp.any_of, any, gathered([a, b][: self.between(0, 2)])),
            ]
        )()

    def globally(self, depth):
        flag, size = bool(self.between(0, 1)), self.between(1, 3)
        strength = self.pick(["auto", "value", "bounds", "domain"])
        rows = [[self.between(-1, 2) for _ in range(size)] for _ in range(self.between(0, 8))]
        members = self.pick([range(self.between(-2, 2), 3), range(4, -3, -2), [0, 2, 3], []])
        parity = {0: {0: 0, 1: 1, 2: 0}, 1: {0: 1, 1: 0}}

        def accepted(xs):
            states = itertools.accumulate(xs, lambda s, x: parity.get(s, {}).get(x), initial=0)
            return list(states)[-1] == 0

        def numbers(size=size):
            return self.operands(depth, size)

        def values(size=size):
            return self.anythings(depth, size)

        def lexicographic():
            pair = (csp.lex_less, operator.lt) if flag else (csp.lex_less_equal, operator.le)
            return *pair, numbers(), numbers(None)

        kinds = [
            lambda: (
                lambda xs: csp.all_different(xs, strength=strength),
                lambda xs: len(set(xs)) == len(xs),
                values(size + 1),
            ),
            lambda: (
                lambda xs: csp.all_different(xs, strength=strength, exempt=0),
                lambda xs: all(x == 0 or xs.count(x) == 1 for x in xs),
                values(size + 1),
            ),
            lambda: (
                lambda xs: csp.table(xs, rows, forbidden=flag),
                lambda xs: (xs in rows) != flag,
                values(),
            ),
            lambda: (
                lambda xs, n: csp.cardinality(xs, {0: n, 1: range(2)}),
                lambda xs, n: xs.count(0) == n and xs.count(1) < 2,
                *(values(), self.operand(depth)),
            ),
            lambda: (
                lambda xs: csp.increasing(xs, strict=flag),
                lambda xs: xs == sorted(set(xs) if flag else xs),
                numbers(),
            ),
            lambda: (lambda x: x.is_in(members), lambda x: x in members, self.anything(depth)),
            lambda: (lambda xs: csp.regular(xs, parity, 0, [0]), accepted, values()),
            lambda: (csp.circuit, is_circuit, numbers()),
            lambda: (csp.inverse, are_inverse, numbers(), numbers()),
            lambda: (
                lambda xs, room: csp.bin_packing(xs, range(1, size + 1), room),
                *(packs, numbers(), numbers(2)),
            ),
            lambda: (lambda xs: csp.predicate(is_odd, xs), lambda xs: sum(xs) % 2, numbers()),
            lambda: (Rising, lambda xs: xs[0] < xs[1] < xs[2], numbers(3)),
            lexicographic,
        ]
        return condition(*self.pick(kinds)())

    def on_sets(self, depth):
        compare, a, b = self.pick(COMPARISONS), self.set(), self.set()
        kinds = [
            (compare, compare, a, b),
            (compare, compare, constant(frozenset([1])), a),
            (lambda s, x: s.contains(x), operator.contains, a, self.operand(depth)),
            (lambda s, t: s.is_disjoint(t), frozenset.isdisjoint, a, b),
            (csp.all_different, lambda sets: sets[0] != sets[1], gathered([a, b])),
        ]
        return condition(*self.pick(kinds))

    def on_tasks(self, depth):
        tasks = gathered(self.tasks)

        def are_apart(across):
            boxes = zip(across, across[::-1], strict=True)
            cells = [cell for box in boxes for cell in itertools.product(*map(moments, box))]
            return len(cells) == len(set(cells))

        kinds = [
            (csp.no_overlap, lambda each: fits(each, [1, 1, 1], 1), tasks),
            (csp.cumulative, fits, tasks, self.operands(0, 3), self.operand(depth)),
            (lambda each: csp.no_overlap_2d(each, each[::-1]), are_apart, tasks),
            (csp.Task.before, lambda a, b: not (a and b) or a[2] <= b[0], *self.tasks[:2]),
        ]
        build, mean, *terms = self.pick(kinds)
        if build is csp.cumulative:
            terms[1] = both(lambda xs: list(map(abs, xs)), terms[1])
        return condition(build, mean, *terms)
