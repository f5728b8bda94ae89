"""Models of long sums that are built in many ways. They use nothing but the public names, so any
release can give their fingerprints."""

import random
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

import numpy as np

import csp

FACTORS = [-1, 2, 4, 0, 0.5, Fraction(1, 2), Fraction(2, 3), Decimal("0.25"), 2.0]
LENGTHS = [1, 5, 17, 70, 200, 257, 300, 420]


def long_sums(seed):
    rng, model = random.Random(seed), csp.Model()
    xs = list(model.vars(rng.choice([8, 300, 450]), range(3)))
    if seed % 3 == 0:
        xs += [model.var([0, 0.5, 1.25]), csp.element([0.5, 1, 3], xs[0]), xs[1] * xs[2]]
    factors = FACTORS if seed % 2 else FACTORS[:4]

    def weighted():
        length, common = rng.choice(LENGTHS), rng.choice([1, 1, *factors])
        chosen = (xs[::-1] * length)[:length] if rng.random() < 0.5 else rng.choices(xs, k=length)
        return [common * x for x in chosen]

    def half(total):
        return total / 2 if seed % 2 else 3 - total

    ways = [
        lambda a, b: sum(weighted()),
        lambda a, b: sum(weighted(), a),
        lambda a, b: csp.VarArray(weighted()).sum(),
        lambda a, b: rng.choice(list(csp.VarArray(weighted()).cumsum())[-40:]),
        lambda a, b: csp.VarArray(weighted()).cumsum()[-30:].sum(),
        lambda a, b: list(accumulate(weighted()[:300], lambda total, x: x + total))[-1],
        lambda a, b: list(accumulate(weighted()[:20], lambda total, x: x - total, initial=a))[-1],
        lambda a, b: csp.VarArray([a, b, xs[0], 1]) @ np.array([2, -1, 1, 3]),
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: half(a + a),
        lambda a, b: rng.choice(factors) * a + rng.choice([0, 1]),
        lambda a, b: csp.maximum([a, half(b)]) + a,
        lambda a, b: abs(a) - a * xs[0] + b,
    ]
    made = [sum(weighted()) + xs[0]]
    for _ in range(12):
        made.append(rng.choice(ways)(rng.choice(made[-2:]), rng.choice(made)) + 0)
    model.add(each <= xs[0] for each in made)
    return model
