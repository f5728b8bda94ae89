"""Random flat programs, rich in the patterns that presolve looks for, and their solutions by
brute force. Nothing here asks an item what it means."""

import math
import random

from csp.engine.atom import Relation
from csp.flat.items import AnyOf, Function, Linear, Within
from csp.flat.program import Program

EQ, NE, LE = Relation.EQ, Relation.NE, Relation.LE
FUNCTIONS = {
    "max": max,
    "min": min,
    "*": lambda xs: xs[0] * xs[1],
    "%": lambda xs: xs[0] % xs[1],
    "mod": lambda xs: int(math.fmod(xs[0], xs[1])),
    "abs": lambda xs: abs(xs[0]),
    "element": lambda xs: xs[min(max(xs[-1], 0), len(xs) - 2)],
}


def value(x, assignment):
    if x.parent is not None:
        return x.scale * value(x.parent, assignment) + x.offset
    return x.low if x.index < 0 else assignment[x.index]


def holds(item, assignment):
    xs = [value(x, assignment) for x in item.variables]
    if isinstance(item, Linear):
        excess = sum(w * x for w, x in zip(item.weights, xs, strict=True)) - item.total
        is_met = {EQ: excess == 0, NE: excess != 0, LE: excess <= 0}[item.relation]
    elif isinstance(item, AnyOf):
        is_met = any(xs)
    elif isinstance(item, Within):
        is_met = any(low <= xs[0] <= high for low, high in item.intervals)
    else:
        assert isinstance(item, Function)
        is_met = FUNCTIONS[item.name](xs[:-1]) == xs[-1]
    if item.condition is None:
        return is_met
    is_on = bool(value(item.condition, assignment))
    return is_met == is_on if item.is_reified else is_met or not is_on


def solutions(program):
    """Each is the value of every variable, in order."""
    if program.is_infeasible:
        return set()
    partial, waiting = [{}], [item for item in program.items if not item.is_removed]
    for x in program.variables:
        if x.parent is None:
            members = [v for v in range(x.low, x.high + 1) if x.values is None or v in x.values]
            partial = [{**each, x.index: v} for each in partial for v in members]
        ready = [item for item in waiting if last_index(item) <= x.index]
        waiting = [item for item in waiting if item not in ready]
        partial = [each for each in partial if all(holds(item, each) for item in ready)]
    return {tuple(value(x, each) for x in program.variables) for each in partial}


def root_index(x):
    return x.index if x.parent is None else root_index(x.parent)


def last_index(item):
    return max(map(root_index, filter(None, [*item.variables, item.condition])), default=-1)


class RandomProgram:
    def __init__(self, seed, is_plain=False):
        self.random = random.Random(seed)
        self.program = Program()
        self.integers = [self.integer() for _ in range(3)]
        self.booleans = [self.program.new_var(0, 1) for _ in range(3)]
        self.sums = []
        patterns = [self.sum] * 4 + [self.clause, self.difference, self.function] * 2
        patterns += [self.alias, self.within, self.big_m, self.encoding, self.distance]
        patterns += [self.again, self.defined_sum, self.defined_literal, self.boolean_sum]
        for pattern in self.random.choices(patterns, k=0 if is_plain else self.between(2, 5)):
            pattern()
        for x in self.program.variables:
            x.is_decision = self.chance(0.5)
            x.is_visible = self.chance(0.6)
            x.is_spared = x.is_visible and self.chance(0.5)
        if self.chance(0.6):
            objective = self.pick(self.integers)
            objective.root().is_visible = True
            self.program.objectives.append(self.program.view(objective, self.pick([1, -1]), 0))

    def pick(self, options):
        return self.random.choice(options)

    def between(self, low, high):
        return self.random.randint(low, high)

    def chance(self, probability):
        return self.random.random() < probability

    def integer(self):
        low = self.between(-2, 1)
        x = self.program.new_var(low, low + self.between(0, 4))
        if self.chance(0.25):
            self.program.keep(x, sorted({x.low, x.high, self.between(-2, 4)}))
        return x

    def literal(self):
        b = self.pick(self.booleans)
        return self.program.negation(b) if self.chance(0.4) else b

    def term(self):
        x = self.pick(self.integers * 2 + self.booleans)
        return self.program.view(x, self.pick([1, -1, 2]), 1) if self.chance(0.15) else x

    def maybe_conditional(self, item):
        condition = self.literal() if self.chance(0.5) else None
        self.program.add(item, condition, condition is not None and self.chance(0.6))

    def relation(self):
        return self.pick([LE, LE, LE, EQ, NE])

    # Patterns

    def new_sum(self):
        xs = [self.term() for _ in range(self.between(1, 3))]
        weights = [self.pick([1, -1, 1, -1, 2, -2, 3, 4, -6]) for _ in xs]
        self.sums.append((weights, xs, self.between(-2, 4)))
        return self.sums[-1]

    def sum(self):
        weights, xs, total = self.new_sum()
        self.maybe_conditional(Linear(weights, xs, self.relation(), total))

    def again(self):
        weights, xs, total = self.pick(self.sums) if self.sums else self.new_sum()
        for sign in self.random.choices([1, -1], k=2):
            other = sign * total + self.pick([0, 0, -1, 1])
            self.maybe_conditional(Linear([sign * w for w in weights], xs, self.relation(), other))

    def defined_sum(self):
        weights, xs, _ = self.pick(self.sums) if self.sums else self.new_sum()
        for _ in range(self.between(1, 2)):
            self.integers.append(z := self.program.new_var(self.pick([-30, 0]), self.pick([30, 3])))
            self.program.add(Linear([*weights, -1], [*xs, z], EQ, self.between(0, 1)))

    def defined_literal(self):
        weights, xs, total = self.new_sum()
        b = self.program.reified(Linear(weights, xs, self.relation(), total))
        self.program.add_clause([self.pick([b, self.program.negation(b)]), self.literal()])

    def boolean_sum(self):
        weights = [self.pick([1, 2, 3, -2]) for _ in self.booleans]
        self.maybe_conditional(Linear(weights, self.booleans, LE, self.between(0, 4)))

    def difference(self):
        for _ in range(self.between(1, 3)):
            pair = self.random.sample(self.integers, 2)
            self.program.add(Linear([1, -1], pair, LE, self.between(-1, 2)))

    def alias(self):
        weights = [self.pick([1, 2]), self.pick([-1, -1, 1, -2, 4])]
        self.program.add(Linear(weights, [self.term(), self.term()], EQ, self.between(0, 2)))

    def big_m(self):
        xs = [*self.random.sample(self.integers, 2), self.literal()]
        self.program.add(Linear([1, -1, -50], xs, LE, self.between(-2, 0)))

    def clause(self):
        literals = [self.literal() for _ in range(self.between(1, 3))]
        for _ in range(self.between(1, 2)):
            condition = self.literal() if self.chance(0.4) else None
            self.program.add(AnyOf(literals), condition, condition is not None)

    def within(self):
        self.maybe_conditional(Within(self.term(), [(-1, 0), (2, self.between(2, 3))]))

    def function(self):
        name = self.pick(sorted(FUNCTIONS.keys() - {"%", "mod"}))
        operands = [self.term() for _ in range(2 if name in ("*", "abs") else self.between(2, 4))]
        for _ in range(self.between(1, 2)):
            if self.chance(0.3):
                self.program.add_function(name, operands, self.term())
            else:
                self.integers.append(self.program.function(name, operands))
            operands = self.pick([operands, operands[::-1]])

    def encoding(self):
        program, x = self.program, self.pick(self.integers)
        literals = [self.pick([b, b, program.negation(b)]) for b in self.booleans]
        values = self.pick([[0, 1, 2], [1, -1, 2], [0, 2, 2]])
        if self.chance(0.7):
            program.add(Linear([1] * 3, literals, EQ, 1))
        else:
            program.add_clause(literals)
        if self.chance(0.5):
            program.add(Linear([*values, -1], [*literals, x], EQ, 0))
        else:
            for literal, each in zip(literals, values, strict=True):
                program.add_within(x, each, each, literal)

    def distance(self):
        program, pair = self.program, [self.term(), self.term()]
        difference = program.new_var(-9, self.pick([9, 9, 1]))
        program.add(
            Linear([1, -1, self.pick([1, -1])], [*pair, difference], EQ, self.between(0, 1))
        )
        operand = program.view(difference, self.pick([1, 1, -1, 2]), self.pick([0, 0, 1]))
        z = program.new_var(self.pick([0, 0, 1, 2]), self.pick([9, 9, 2]))
        if self.chance(0.2):
            program.keep(z, [each for each in range(10) if each != 1])
        program.add_function("abs", [operand, program.constant(0)], z)
        for _ in range(self.between(0, 2)):
            xs = self.pick([[z], [z], [z, self.term()]])
            weights = [self.pick([1, -1, 2]) for _ in xs]
            self.maybe_conditional(Linear(weights, xs, self.relation(), self.between(-2, 2)))
