"""Positive cycles, such as `x < y < x`, around which bounds would creep until a domain is empty.

To treat both bounds alike, a maximum is seen as the minimum of the negated variable. A *bound* is
a number here: twice the variable's index for its minimum, and one more for its maximum.
"""

from math import gcd
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event

if TYPE_CHECKING:
    from csp.engine.store import Store

CYCLE: Final[i64] = -2  # as `Store.refused`: the failure was a cycle, and emptied no variable
LEAST_PATIENCE: Final[i64] = 128
MOST_PATIENCE: Final[i64] = 1 << 16
EFFORT: Final[i64] = 16  # the work that one check may take, for each change of the propagation
# A check reads only the newest changes: enough for a few laps of a cycle through every variable.
WINDOW: Final[i64] = 4096
WINDOW_PER_VAR: Final[i64] = 8


@final
class Edge:
    """`weight * target >= source_weight * source + gap` follows from a propagator and `atoms`.

    The target is the variable whose bound it moved. Either variable is negated for a maximum.
    """

    def __init__(
        self, weight: int, source_weight: int, source: int, gap: int, atoms: list[Atom]
    ) -> None:
        divisor = gcd(weight, source_weight)
        self.weight: Final = weight // divisor
        self.source_weight: Final = source_weight // divisor
        self.source: Final = source
        self.gap: Final = -(-gap // divisor)  # rounded up, as the rest are integers
        self.atoms: Final = atoms


@final
class CycleDetector:
    """Follows each bound that keeps moving back to the bound that moved it, as Bellman-Ford follows
    parent pointers. If that leads in a circle, the inequalities on the way add up to `0 >= gap`.

    The trail only suggests where to look: the proof rests on the inequalities alone.
    """

    def __init__(self) -> None:
        # How many changes a propagation may make before the first check. It grows while checks
        # find nothing, so a search whose propagations are merely long soon stops paying for them.
        self.patience = LEAST_PATIENCE
        self.reason: list[Atom] = []  # the atoms under which the last cycle found holds

    def refutes(self, store: "Store", length: i64) -> bool:
        """Whether a propagation of `length` changes is in a positive cycle. Sets the cause."""
        self.patience = min(2 * length, MOST_PATIENCE)
        moves = _repeated_moves(store, min(length, WINDOW + WINDOW_PER_VAR * len(store.vars)))
        most_work = store.work() + EFFORT * length
        visited: set[int] = set()
        for start in moves:
            bound = start
            path: dict[int, Edge] = {}
            while bound not in visited and store.work() < most_work:
                visited.add(bound)
                edge = _edge_into(store, bound, moves)
                if edge is not None:
                    path[bound] = edge
                    bound = edge.source
            if bound in path:
                cycle = list(path.values())[list(path).index(bound) :]
                if _is_positive(cycle):
                    self.patience = LEAST_PATIENCE
                    self.reason = [atom for each in cycle for atom in each.atoms]
                    store.cause = store.trail.changes[moves[bound]].cause
                    return True
        return False


def _repeated_moves(store: "Store", length: i64) -> dict[int, int]:
    """The bounds that moved more than once in the last changes, each with its newest position."""
    trail = store.trail
    first = max(trail.size - length, trail.level_start())
    store.spend(trail.size - first)
    newest: dict[int, int] = {}
    repeated: dict[int, int] = {}
    for position in range(trail.size - 1, first - 1, -1):
        change = trail.changes[position]
        for side in range(2):
            if change.events & (Event.MAX if side else Event.MIN):
                bound: int = 2 * change.var + side
                if bound in newest:
                    repeated[bound] = newest[bound]
                else:
                    newest[bound] = position
    return repeated


def _edge_into(store: "Store", bound: int, moves: dict[int, int]) -> Edge | None:
    """Reduce the inequality that last moved a bound to two variables. The source is the other term
    that moved last, and the remaining terms count with their least values."""
    cause = store.trail.changes[moves[bound]].cause
    if cause < 0:
        return None
    slot, target = store.slots[cause], store.vars[bound >> 1]
    store.spend(slot.cost)
    inequality = slot.propagator._engine_inequality(target, not bound & 1)
    if inequality is None:
        return None
    terms, gap = inequality.terms, -inequality.limit
    pruned = [_read_by(weight, x) ^ 1 for weight, x in terms]
    if bound not in pruned and inequality.is_equation:
        terms, gap = [(-weight, x) for weight, x in terms], -gap
        pruned = [each ^ 1 for each in pruned]
    if bound not in pruned:
        return None
    own = pruned.index(bound)
    others = terms[:own] + terms[own + 1 :]
    positions = [moves.get(_read_by(weight, x), -1) for weight, x in others]
    if not positions or max(positions) < 0:
        return None
    source_weight, source = others.pop(positions.index(max(positions)))
    atoms = list(inequality.conditions)
    for weight, x in others:
        value: int = x.min if weight > 0 else x.max
        gap += weight * value
        atoms.append(Atom(x, Relation.GE if weight > 0 else Relation.LE, value))
    return Edge(abs(terms[own][0]), abs(source_weight), _read_by(source_weight, source), gap, atoms)


def _read_by(weight: int, x: IntVar) -> int:
    """The bound that gives a term its least value. Its inequality prunes the opposite one."""
    index: int = x.index
    return 2 * index + int(weight < 0)


def _is_positive(cycle: list[Edge]) -> bool:
    """Whether the edges add up to `left * x >= right * x + gap` with equal weights and a gap."""
    left, right, gap = 1, 1, 0
    for edge in cycle:
        gap = edge.weight * gap + right * edge.gap
        left *= edge.weight
        right *= edge.source_weight
    return left == right and gap > 0
