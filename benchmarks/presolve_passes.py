"""Passes of presolve that public models seldom need, each on a model of the style that it is for.

Run: python -m benchmarks.presolve_passes
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations, pairwise, product
from random import Random
from statistics import geometric_mean

import csp
from benchmarks.timing import timed
from csp.engine.clock import Clock
from csp.flatzinc.flags import Flags
from csp.flatzinc.source import Source
from csp.flatzinc.translation import Translation
from csp.presolve import pipeline
from csp.solve.monitor import Monitor
from csp.solve.optimise import optimise
from csp.solve.options import Options

SEEDS = range(5)
LIMIT = 5  # seconds


def big_m_shop(random: Random) -> csp.Model:
    """A job shop as a textbook on integer programming states it."""
    model, size = csp.Model(), 8
    starts, end = model.vars((size, size), range(1000)), model.var(range(1000))
    machines: list[list[tuple[csp.Var, int]]] = [[] for _ in range(size)]
    for job in starts:
        steps = [(start, random.randint(1, 30)) for start in job]
        model.add(a + length <= b for (a, length), (b, _) in pairwise([*steps, (end, 0)]))
        for machine, step in zip(random.sample(machines, size), steps, strict=True):
            machine.append(step)
    for machine in machines:
        for (a, a_length), (b, b_length) in combinations(machine, 2):
            first = model.bool_var()
            model.add(a + a_length <= b + 10_000 * (1 - first), b + b_length <= a + 10_000 * first)
    model.minimize(end)
    return model


def clauses_as_sums(random: Random) -> csp.Model:
    model = csp.Model()
    flags = [model.bool_var() for _ in range(170)]
    for _ in range(730):
        model.add(sum(random.choice([b, 1 - b]) for b in random.sample(flags, 3)) >= 1)
    return model


def one_hot_square(random: Random) -> csp.Model:
    """A Latin square with forbidden entries, which are stated on Booleans."""
    model, size = csp.Model(), 10
    square = model.vars((size, size), range(size))
    model.add(csp.all_different(line) for line in [*square, *zip(*square, strict=True)])
    for row, column in product(range(size), repeat=2):
        flags = [model.bool_var() for _ in range(size)]
        model.add(sum(flags) == 1, square[row][column] == sum(v * b for v, b in enumerate(flags)))
        others = [b for v, b in enumerate(flags) if v != (row + column) % size]
        model.add(~b for b in random.sample(others, size - 5))
    return model


def packing_with_spares(random: Random) -> csp.Model:
    """A knapsack in which half of the items are worth nothing, or less."""
    model = csp.Model()
    amounts = model.vars(50, range(2))
    for _ in range(3):
        model.add(sum(random.randint(1, 30) * x for x in amounts) <= 200)
    model.maximize(sum(random.randint(-40, 40) * x for x in amounts))
    return model


def packing_with_slacks(random: Random) -> str:
    """FlatZinc for a knapsack in standard form, with slacks that are not printed."""
    items = [f"x{place}" for place in range(30)]
    lines = [f"var 0..1: {x} :: output_var;" for x in items]
    lines += [f"var 0..9999: {name};" for name in ("a", "b", "c", "d", "profit")]
    for name, weight, total in [*((slack, 1, 260) for slack in "abcd"), ("profit", -1, 0)]:
        weights = [*(random.randint(1, 40) for _ in items), weight]
        lines.append(f"constraint int_lin_eq({weights}, [{', '.join(items)}, {name}], {total});")
    return "\n".join([*lines, "solve maximize profit;"])


def solve(model: csp.Model | str) -> csp.Result:
    if isinstance(model, csp.Model):
        return model.solve(time_limit=LIMIT)
    problem = Translation(Source("", model), Flags(["-"]))
    return optimise(problem, Options(), Monitor(Clock(LIMIT)))


MODELS: dict[str, Callable[[Random], csp.Model | str]] = {
    "tighten_coefficients": big_m_shop,
    "classify_boolean_sums": clauses_as_sums,
    "recognise_encodings": one_hot_square,
    "fix_dominated": packing_with_spares,
    "remove_singletons": packing_with_slacks,
}


def seconds(model: csp.Model | str, left_out: str) -> float:
    stages = pipeline.STAGES[:]
    pipeline.STAGES[:] = [[each for each in stage if each.__name__ != left_out] for stage in stages]
    try:
        return timed(partial(solve, model))()[1]
    finally:
        pipeline.STAGES[:] = stages


def main() -> None:
    for name, state in MODELS.items():
        models = [state(Random(seed)) for seed in SEEDS]
        on, off = (geometric_mean(seconds(m, left_out) for m in models) for left_out in ("", name))
        print(f"{name:22} {state.__name__:20} {on:6.3f} s, without {off:6.3f} s: {off / on:5.2f}x")


if __name__ == "__main__":
    main()
