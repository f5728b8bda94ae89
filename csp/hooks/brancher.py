"""Branchers: which decision to try next."""

from collections.abc import Sequence
from itertools import pairwise
from types import FunctionType

from csp._override import override
from csp._spelling import check_method_names
from csp.build.builder import Builder
from csp.engine.atom import Atom, Relation
from csp.engine.cells import Cell
from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.store import WORK_BETWEEN_CHECKS, Store
from csp.expressions.comparison import ATOMS, Comparison
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.variables import Var
from csp.hooks.view import View
from csp.search.strategy import Node, Strategy


class Brancher:
    """Decides what to try next. Whatever it leaves open, the default search completes.

    Define `branch` to work in the model's terms, or `strategy` to work in the engine's. It changes
    the order in which solutions are found, and never which ones there are.
    """

    # Whether it finds solutions in the same order however much is pruned. Learning prunes more, so
    # the search turns that on by itself only if this is true.
    keeps_order = False

    def branch(self, view: View) -> Constraint | Sequence[Constraint] | None:
        """The next decision, or None if this brancher has nothing left to decide.

        One comparison of an open variable with a value, such as `x <= 3`, is tried and then
        its opposite. A list of them is tried in order, and must cover each value of one variable
        exactly once.
        """
        raise NotImplementedError(f"{type(self).__name__} must define branch()")

    def strategy(self, builder: Builder, view: View) -> Strategy:
        """This brancher's part in one search: a new `Strategy` each time."""
        check_method_names(self, Brancher)
        return AskBrancher(self, builder, view)

    def _expressions(self) -> list[Expression] | None:
        """The expressions whose domains it reads; None if that is not known."""
        return None


def strategy_of(brancher: Brancher, builder: Builder, view: View) -> Strategy:
    """A brancher's strategy, supervised if it is a user's Python code."""
    strategy = brancher.strategy(builder, view)
    if not isinstance(strategy, Strategy):
        name = type(brancher).__name__
        raise ModelError(f"{name}.strategy() must return a csp.Strategy, not {strategy!r}")
    kind = type(strategy)
    if kind.__module__.startswith("csp.") or not isinstance(kind.branch, FunctionType):
        return strategy
    check_method_names(strategy, Strategy)
    return SupervisedStrategy(strategy)


class SupervisedStrategy(Strategy):
    """Runs a user's `Strategy`, and refuses answers that would repeat solutions or never end."""

    def __init__(self, inner: Strategy) -> None:
        self.inner = inner
        self.idle = Cell(0)  # how many choices on the path changed nothing

    @override
    def branch(self, store: Store, node: Node) -> bool:
        store.spend(WORK_BETWEEN_CHECKS // 4)
        answer: object = self.inner.branch(store, node)
        if answer is None:
            raise self._fault("returned None; it must return True after offering, or else False")
        if not node.offered:
            return bool(answer)
        if not answer:
            raise self._fault("offered choices and returned False; it must then return True")
        x = store.vars[node.var]
        atoms = [Atom(x, node.relations[k], node.values[k]) for k in range(node.offered)]
        if any(low <= high for (_, high), (low, _) in pairwise(_intervals(atoms))):
            raise self._fault(f"offered {atoms}, which share a value")
        if any(atom.is_true() for atom in atoms):
            store.set(self.idle, self.idle.value + 1)
            if self.idle.value > len(store.vars):
                raise self._fault(f"keeps offering {atoms}, which is already decided")
        return True

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        self.inner.note_failure(store, x)

    def _fault(self, problem: str) -> ModelError:
        return ModelError(f"{type(self.inner).__name__}.branch() {problem}")


class AskBrancher(Strategy):
    """Calls `Brancher.branch`, and refuses answers that would lose or repeat solutions."""

    def __init__(self, brancher: Brancher, builder: Builder, view: View) -> None:
        self.brancher = brancher
        self.builder = builder
        self.view = view

    @override
    def branch(self, store: Store, node: Node) -> bool:
        store.spend(WORK_BETWEEN_CHECKS // 4)
        answer = self.brancher.branch(self.view)
        if answer is None:
            return False
        if isinstance(answer, list | tuple):
            atoms = [self._atom(choice) for choice in answer]
            if not _is_partition(atoms):
                raise self._fault(answer, "must cover each value of one open variable exactly once")
        else:
            atom = self._atom(answer)
            if atom.is_true() or atom.is_false():
                raise self._fault(answer, "is already decided")
            atoms = [atom, ~atom]
        for atom in atoms:
            node.offer(atom.var, atom.relation, atom.value)
        return True

    def _atom(self, choice: object) -> Atom:
        if not isinstance(choice, Comparison) or tuple(map(type, choice.scope)) != (Var, Constant):
            raise self._fault(choice, "is not a comparison of a variable with a value")
        variable, constant = choice.scope
        assert isinstance(constant, Constant)
        relation, step = ATOMS[choice.symbol]
        return Atom(self.builder.var(variable), relation, self.builder.code(constant.value) + step)

    def _fault(self, answer: object, problem: str) -> ModelError:
        return ModelError(f"{type(self.brancher).__name__}.branch() gave {answer}, which {problem}")


def _is_partition(atoms: list[Atom]) -> bool:
    if not atoms or any(atom.var is not atoms[0].var or atom.is_true() for atom in atoms):
        return False
    x = atoms[0].var
    uncovered = x.min
    for low, high in _intervals(atoms):
        if low != uncovered:
            return False
        uncovered = x.after(high)
    return uncovered > x.max


def _intervals(atoms: list[Atom]) -> list[tuple[int, int]]:
    """What atoms on one variable leave of its domain, as sorted intervals that start at members."""
    x = atoms[0].var
    pieces = []
    for atom in atoms:
        value = atom.value
        pieces += {
            Relation.EQ: [(value, value)],
            Relation.NE: [(x.min, value - 1), (value + 1, x.max)],
            Relation.LE: [(x.min, value)],
            Relation.GE: [(value, x.max)],
        }[atom.relation]
    within = sorted((x.after(low - 1), min(high, x.max)) for low, high in pieces)
    return [(low, high) for low, high in within if low <= high]
