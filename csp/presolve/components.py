"""Finds the *components* of a program that only the objective's sum connects, and gives the cost
of each a variable. The search can then prove their optima one by one. Keeps every solution.

No proof rests on their being independent: that only makes it short.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar
from csp.flat.items import Item, Linear
from csp.flat.linear_sum import LinearSum
from csp.flat.program import Program
from csp.presolve.dominance import Move, free_moves
from csp.presolve.meter import Meter

SMALLEST: Final = 4  # variables. The components with fewer count as one.


def split_objective(program: Program, meter: Meter) -> None:
    if len(program.objectives) != 1 or program.objectives[0].is_fixed():
        return
    cost, sums = written_out(program, meter)
    if len(cost.variables) < 2:
        return
    leaders = list(range(len(program.variables)))  # a union-find forest
    for item in program.items:
        if item not in sums:
            meter.spend(len(item.variables))
            roots = open_roots(item)
            for x in roots[1:]:
                leaders[leader_of(leaders, x.index)] = leader_of(leaders, roots[0].index)
    sizes = [0] * len(leaders)
    for index in range(len(leaders)):
        sizes[leader_of(leaders, index)] += 1
    parts: dict[int, LinearSum] = {}
    magnitude = abs(cost.total)
    for place, x in enumerate(cost.variables):
        leader = leader_of(leaders, x.index)
        key = leader if sizes[leader] >= SMALLEST else -1
        parts.setdefault(key, LinearSum()).add(cost.weights[place], x)
        magnitude += abs(cost.weights[place]) * max(-x.low, x.high)
    if len(parts) - (-1 in parts) < 2 or magnitude > INTEGER_LIMIT // 2:
        return
    program.origin = -1
    program.part_costs = [program.variable_for(each) for each in parts.values()]
    xs = [*program.part_costs, program.objectives[0]]
    program.add(Linear([*[1] * len(parts), -1], xs, Relation.LE, cost.total))


def written_out(program: Program, meter: Meter) -> tuple[Linear, set[Item]]:
    """The objective as a sum less its total, without the variables that only name a partial sum;
    and the equations that define those."""
    uses = [0] * len(program.variables)
    equations: dict[FlatVar, list[Linear]] = {}
    moves: set[Move] = set()
    for item in program.items:
        meter.visit(program, item)
        for x in open_roots(item):
            uses[x.index] += 1
        if isinstance(item, Linear) and item.relation == Relation.EQ and item.condition is None:
            item.normalise()
            moves.update(free_moves(item))
            for place, x in enumerate(item.variables):
                if abs(item.weights[place]) == 1 and x.high - x.low > 1:
                    equations.setdefault(x, []).append(item)
    objective = program.objectives[0]
    pending = [objective.root()]
    weights, total, sums = {objective.root(): objective.scale}, -objective.offset, set[Item]()
    while pending:
        root = pending.pop()
        for equation in equations.get(root, []) if uses[root.index] == 1 else []:
            # A bound that keeps a partial sum from being cheap joins its terms.
            direction = -1 if weights[root] > 0 else 1
            if equation not in sums and (not sums or (root, direction) in moves):
                sums.add(equation)
                factor = weights[root] * equation.weights[equation.variables.index(root)]
                total -= factor * equation.total
                for place, x in enumerate(equation.variables):
                    weights[x] = weights.get(x, 0) - factor * equation.weights[place]
                    uses[x.index] -= 1
                pending += equation.variables
    cost = Linear(list(weights.values()), list(weights), Relation.LE, total)
    cost.normalise()
    return cost, sums


def open_roots(item: Item) -> list[FlatVar]:
    xs = item.variables if item.condition is None else [*item.variables, item.condition]
    return [x.root() for x in xs if not x.is_fixed()]


def leader_of(leaders: list[int], index: int) -> int:
    while leaders[index] != index:
        leaders[index] = leaders[leaders[index]]
        index = leaders[index]
    return index
