"""Dual reasoning: moves each variable as far as the constraints let it, in a direction that harms
no objective. If none stands in its way, it is fixed at a bound. If only one does, and that one has
just one other variable, it follows from that variable.

It may lose solutions, but keeps one, and an optimal one: go on making those moves in any optimal
solution, and since each variable moves one way only, they come to an end. So it leaves the spared
variables alone. When solutions are listed, every visible variable is spared.
"""

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.images import image
from csp.flat.items import AnyOf, Function, Item, Linear
from csp.flat.program import Program
from csp.presolve.locks import Locks
from csp.presolve.meter import Meter

Directions = dict[FlatVar, int]  # by root: 1 for up, and -1 for down
Move = tuple[FlatVar, int]  # a variable and a direction


def fix_dominated(program: Program, meter: Meter) -> None:
    if all(x.root().is_spared or x.is_fixed() for x in program.variables):
        return
    locks = Locks(program, meter)
    cheaper = follow_objectives(program, locks, meter)
    moves: Directions = {}  # for the variables that one constraint holds back
    for x in program.variables:
        meter.spend(1)
        if x.parent is not None or x.is_spared or x.is_fixed():
            continue
        below, above = locks.against(x, -1), locks.against(x, 1)
        # A user would wonder at a variable that went to the top of its range for no gain.
        may_rise = x.high < INFINITY and (cheaper.get(x) == 1 or not x.is_visible)
        if not below and x.low > -INFINITY:
            program.fix(x, x.low)
        elif not below and not above:
            program.fix(x, min(x.high, 0))
        elif not above and may_rise:
            program.fix(x, x.high)
        elif below == 1 and x.low > -INFINITY and cheaper.get(x) != 1:
            moves[x] = -1
        elif above == 1 and may_rise and cheaper.get(x) != -1:
            moves[x] = 1
    for item in program.items[:] if moves else []:
        if len(item.variables) <= 2:
            meter.visit(program, item)
            make_tight(program, item, moves)


def make_tight(program: Program, item: Item, moves: Directions) -> None:
    """If the item is the one that holds a variable back, move the variable right up to it."""
    xs = item.variables
    if isinstance(item, AnyOf) and len(xs) == 2 and item.condition is None:
        a, b = xs[0], xs[1]
        is_held = moves.get(a.root()) == -a.scale or moves.get(b.root()) == -b.scale
        if is_held and a.root() is not b.root():
            program.add_equal(a, program.negation(b))
            program.remove(item)
    elif isinstance(item, Linear) and len(xs) == 1 and item.condition is not None:
        if xs[0] in moves and xs[0].size() > 2:
            keep_two_values(program, item, xs[0], moves[xs[0]])
    elif isinstance(item, Linear) and len(xs) == 2 and item.condition is None:
        for place in range(2 if item.relation == Relation.LE else 0):
            x, y, weight = xs[place], xs[1 - place], item.weights[place]
            if moves.get(x) == weight and x.values is None and y.is_bounded():
                most = item.total - min([item.weights[1 - place] * end for end in (y.low, y.high)])
                if most <= (x.high if weight > 0 else -x.low):
                    item.relation = Relation.EQ
                    program.changes += 1


def keep_two_values(program: Program, item: Linear, x: FlatVar, direction: int) -> None:
    """A penalty that only `b -> x >= 3` keeps from 0 is either 0 or 3."""
    weight, end = item.weights[0], x.high if direction > 0 else x.low
    threshold = item.total // weight
    if item.relation == Relation.LE and not item.is_reified and weight * direction < 0:
        return  # another item holds it back
    nearby = [threshold + direction * step for step in (1, 0, -1)]
    others = [v for v in nearby if item.accepts(weight * v) != item.accepts(weight * end)]
    if x.values is None and x.lazy is None and others and x.contains(others[0]):
        program.keep(x, sorted([end, others[0]]))


def follow_objectives(program: Program, locks: Locks, meter: Meter) -> Directions:
    """Lock each objective against getting worse. If only its definition, such as a sum, locks a
    variable against getting better, it can follow its inputs there. So free those to move that way,
    and go on with them. Returns the direction in which each variable is cheaper."""
    pending: list[tuple[FlatVar, int]] = []
    for objective in program.objectives:
        locks.lock(objective, 1, 1)
        pending.append((objective, -1))
    definitions: dict[Move, list[Item]] = {}
    for item in program.items if pending else []:
        for move in free_moves(item):
            definitions.setdefault(move, []).append(item)
    cheaper: Directions = {}
    followed: set[Item] = set()
    while pending:
        x, direction = pending.pop()
        root = x.root()
        direction = cheaper[root] = direction if x.scale > 0 else -direction
        if root.is_fixed() or root.is_spared or root.values is not None:
            continue
        if locks.against(root, direction) != 1:
            continue
        for item in definitions.get((root, direction), []):
            if item not in followed:
                meter.visit(program, item)
                followed.add(item)
                for each, way in inputs_to_follow(item, root, direction):
                    locks.lock(each, way, -1)
                    pending.append((each, way))
    return cheaper


def free_moves(item: Item) -> list[Move]:
    """The roots that the item defines, each with a direction in which it can follow the other
    variables as far as they go, without meeting a bound of its own. A sum must be normalised."""
    xs = item.variables
    moves: list[Move] = []
    if isinstance(item, Function) and item.name in ("max", "min"):
        result, root = xs[-1], xs[-1].root()
        low, high = image(item.name, xs, len(xs) - 1)
        for way, is_free in ((1, result.most() >= high), (-1, result.least() <= low)):
            if is_free and abs(result.scale) == 1:
                moves.append((root, way * result.scale))
    elif isinstance(item, Linear) and item.relation == Relation.EQ and item.condition is None:
        for sign in (1, -1):
            least = item.least(sign)
            for place, x in enumerate(xs):
                direction, width = sign * item.weights[place], x.high - x.low
                if abs(direction) == 1 and width > 1:
                    is_endless = (x.high if direction > 0 else -x.low) >= INFINITY
                    if is_endless or (least is not None and sign * item.total - least <= width):
                        moves.append((x, direction))
    return moves


def inputs_to_follow(item: Item, root: FlatVar, direction: int) -> list[Move]:
    """The ways in which the other variables of its definition move the root in that direction."""
    xs = item.variables
    if not isinstance(item, Linear):
        return [(x, direction * xs[-1].scale) for x in xs[:-1]]
    sign = -direction * item.weights[xs.index(root)]  # of the other terms in `direction * root`
    return [(x, 1 if sign * item.weights[k] > 0 else -1) for k, x in enumerate(xs) if x is not root]
