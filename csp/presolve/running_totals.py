"""Gives running totals a variable each, so that a sum is its predecessor plus a few terms.

Written out, as in `sum(x[:t]) <= c` for each `t`, they have quadratically many terms. A chain of
equations passes on the same bounds. Keeps every solution.
"""

from typing import Final, final

from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar, times
from csp.flat.items import Linear
from csp.flat.linear_sum import LinearSum
from csp.flat.program import Program
from csp.presolve.meter import Meter

SHORTEST: Final = 3  # terms, of a sum that is looked at
FEWEST_STEPS: Final = 8  # by which a chain must grow. Sliding windows overlap, but do not grow.
LEAST_SAVING: Final = 20_000  # terms, in all chains. Below that, cuts do better on the plain sums.
MOST_TRIED: Final = 3  # of the latest chains on one variable

Weights = dict[FlatVar, int]


@final
class Link:
    """A sum in a chain: `sign` times the chain's total so far, and the `rest`."""

    def __init__(self, item: Linear, sign: int, rest: Weights) -> None:
        self.item: Final = item
        self.sign: Final = sign
        self.rest: Final = rest
        self.added: Weights = {}  # taken from the rest into the total, as the next sum has them too


@final
class Chain:
    def __init__(self, first: Linear) -> None:
        self.links: Final = [Link(first, 1, dict(zip(first.variables, first.weights, strict=True)))]
        self.total: Final[Weights] = {}  # the terms that all later sums must have
        self.steps = 0
        self.saving = 0

    def extend(self, item: Linear, pivot: FlatVar) -> bool:
        """Take in a sum if it has the total, and is mostly that. Its variables are marked with
        their places. The `pivot` is one of them, and tells the sign."""
        total, last, weights = self.total, self.links[-1], item.weights
        sign = 1 if total.get(pivot, last.rest.get(pivot, 0)) == weights[pivot.mark - 1] else -1
        for x, weight in total.items():
            if not x.mark or weights[x.mark - 1] != times(sign, weight):
                return False
        added = {x: w for x, w in last.rest.items() if x.mark and weights[x.mark - 1] == sign * w}
        if 2 * (len(total) + len(added)) <= len(weights):
            return False
        last.added = added
        for x, weight in added.items():
            total[x] = weight
            del last.rest[x]
        rest = {x: sign * weights[x.mark - 1] for x in item.variables if x not in total}
        self.links.append(Link(item, sign, rest))
        self.steps += 1 if added else 0
        self.saving += len(total)
        return True

    def is_worth_rewriting(self) -> bool:
        if self.steps < FEWEST_STEPS or not all(x.is_bounded() for x in self.total):
            return False
        sizes = [abs(weight) * max(-x.low, x.high) for x, weight in self.total.items()]
        return sum(sizes) <= INTEGER_LIMIT


def chain_running_totals(program: Program, meter: Meter) -> None:
    sums = [
        item
        for item in program.items
        if isinstance(item, Linear) and len(item.variables) >= SHORTEST and not item.wants_holes
    ]
    lengths = [len(item.variables) for item in sums]
    if sum(lengths) < LEAST_SAVING or len(set(lengths)) < FEWEST_STEPS:
        return
    chains = [chain for chain in find_chains(sums, meter) if chain.is_worth_rewriting()]
    if sum([chain.saving for chain in chains]) >= LEAST_SAVING:
        for chain in chains:
            rewrite(program, chain, meter)


def find_chains(sums: list[Linear], meter: Meter) -> list[Chain]:
    chains: list[Chain] = []
    chains_on: dict[FlatVar, list[Chain]] = {}
    for item in sorted(sums, key=lambda each: len(each.variables)):
        meter.spend(len(item.variables))
        item.normalise()
        xs = item.variables
        if len(xs) < SHORTEST:
            continue
        for place, x in enumerate(xs):
            x.mark = place + 1
        chain = extend_any(item, chains_on)
        for x in xs:
            x.mark = 0
        if chain is None:
            chain = Chain(item)
            chains.append(chain)
        for x in chain.links[-1].rest:
            chains_on.setdefault(x, []).append(chain)
    return chains


def extend_any(item: Linear, chains_on: dict[FlatVar, list[Chain]]) -> Chain | None:
    xs = item.variables
    for pivot in (xs[len(xs) // 2], xs[0], xs[-1]):
        for chain in chains_on.get(pivot, [])[-MOST_TRIED:]:
            if chain.extend(item, pivot):
                return chain
    return None


def rewrite(program: Program, chain: Chain, meter: Meter) -> None:
    total = program.constant(0)
    for link in chain.links:
        item = link.item
        meter.visit(program, item)
        if link.added:
            step = LinearSum()
            step.add(1, total)
            for x, weight in link.added.items():
                step.add(weight, x)
            total = program.variable_for(step)
        item.variables = [total, *link.rest]
        item.weights = [link.sign, *[link.sign * weight for weight in link.rest.values()]]
        item.is_merged = False
        item.normalise()
    program.changes += 1
