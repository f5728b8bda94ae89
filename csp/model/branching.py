"""Branchers: which decision to try next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.engine.store import WORK_BETWEEN_CHECKS, Store
from csp.expressions.comparison import Comparison
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.variables import Var
from csp.search.strategy import Node, Strategy

if TYPE_CHECKING:
    from csp.expressions.builder import Builder
    from csp.model.view import View


class Brancher:
    """Decides what to try next. Whatever it leaves open, the default search completes.

    Define `branch` to work in the model's terms, or `strategy` to work in the engine's.
    """

    # Whether solutions come in one order however much is pruned. Only then may the search decide
    # by itself to learn.
    keeps_order = False

    def branch(self, view: View) -> Constraint | Sequence[Constraint] | None:
        """The next decision, or None if this brancher has nothing left to decide.

        One comparison of an open variable with a value, such as `x <= 3`, is tried and then
        its opposite. A list of them is tried in order, and must cover each value of one variable
        exactly once.
        """
        raise NotImplementedError(f"{type(self).__name__} must define branch()")

    def strategy(self, builder: Builder, view: View) -> Strategy:
        """This brancher's part in one search."""
        return AskBrancher(self, builder, view)

    def _expressions(self) -> list[Expression] | None:
        """All that it looks at; None if that is not known."""
        return None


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
        relation, step = RELATIONS[choice.symbol]
        return Atom(self.builder.var(variable), relation, self.builder.code(constant.value) + step)

    def _fault(self, answer: object, problem: str) -> ModelError:
        return ModelError(f"{type(self.brancher).__name__}.branch() gave {answer}, which {problem}")


RELATIONS = {
    "==": (Relation.EQ, 0),
    "!=": (Relation.NE, 0),
    "<=": (Relation.LE, 0),
    "<": (Relation.LE, -1),
    ">=": (Relation.GE, 0),
    ">": (Relation.GE, 1),
}


def _is_partition(atoms: list[Atom]) -> bool:
    if not atoms or any(atom.var is not atoms[0].var or atom.is_true() for atom in atoms):
        return False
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
    uncovered = x.min
    for low, high in sorted((x.after(low - 1), min(high, x.max)) for low, high in pieces):
        if low <= high:
            if low != uncovered:
                return False
            uncovered = x.after(high)
    return uncovered > x.max
