"""Choosing and un-choosing by hand."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import csp
from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.expressions.comparison import ATOMS, OPPOSITES, Comparison
from csp.expressions.expression import Constant
from csp.expressions.logic import Not
from csp.expressions.truths import IsTrue, as_constraint
from csp.expressions.values import abridged, printable
from csp.expressions.variables import Var
from csp.study.course import tables
from csp.study.course.methods import method_of
from csp.study.course.search import Backtracking
from csp.study.steps import plain, scalar


@dataclass
class Level:
    """A choice, or the start, and what followed from it."""

    text: str
    failure: str | None = None  # its cause
    is_applied: bool = True  # not so a choice that is made after a failure
    removed: dict[int, dict[Any, str]] = field(default_factory=lambda: defaultdict(dict))


class Reasons(csp.Hooks):
    """Notes, in the newest level, why each value goes."""

    def __init__(self, levels: list[Level]) -> None:
        self.levels = levels

    @override
    def on_prune(self, change: csp.Pruning, cause: csp.Cause) -> None:
        assert isinstance(change.variable, Var)
        removed = self.levels[-1].removed[change.variable.index]
        removed.update(dict.fromkeys(change.removed or (), plain(str(cause))))

    @override
    def on_fail(self, choice: csp.Choice, cause: csp.Cause) -> None:
        self.on_conflict(cause)

    @override
    def on_conflict(self, cause: csp.Cause) -> None:
        self.levels[-1].failure = plain(str(cause))


class Stepper:
    """A search in which you make the choices. Print it to see the domains, and why they shrank.

    `inference` is "none", "forward" or "arc", as in `backtrack`.
    """

    def __init__(self, model: csp.Model, *, inference: str = "arc") -> None:
        self._levels = [Level("the start")]
        method = method_of(inference, "first", "first", False)
        backtracking = Backtracking(model, method, [Reasons(self._levels)])
        self._search, self._assignment = backtracking.search, backtracking.assignment
        self._variables = self._assignment.network.variables
        self._search.settle_root()
        self._note_wipeout()

    @property
    def choices(self) -> list[str]:
        """The open choices, oldest first."""
        return [level.text for level in self._levels[1:]]

    @property
    def failure(self) -> str | None:
        """The name of the rule that cannot hold, or None if the choices have survived."""
        return self._levels[-1].failure

    def choose(self, choice: csp.Expression) -> bool:
        """Make a choice such as `x == 1`, `x != 1` or `x <= 1`. Only `==` assigns a variable.

        Returns whether it survived. Either way, `unchoose` takes it back. No choice survives
        while an earlier one has failed.
        """
        constraint = as_constraint(choice)
        atom, level = self._atom(constraint), Level(plain(repr(constraint)), self.failure)
        self._levels.append(level)
        if level.failure is not None:
            level.is_applied = False
            return False
        x, encode = atom.var.index, self._assignment.encode
        left, gone = self._assignment.domain(x), self.why(self._variables[x])
        lost = [v for v in left if not atom.accepts(encode(v))]
        level.removed[x] = dict.fromkeys(lost, f"the choice {level.text}")
        node = self._search.fresh_node()
        node.offer(atom.var, atom.relation, atom.value)
        try:
            survived = self._search.choose(node)
        except BaseException:
            self.unchoose()
            raise
        if len(lost) == len(left):  # it asks for values that are gone, so say what removed them
            causes = dict.fromkeys(why for v, why in gone.items() if atom.accepts(encode(v)))
            level.failure = " and ".join(causes) or level.failure
        self._note_wipeout()
        return survived

    def unchoose(self) -> None:
        """Take back the newest choice, and all that followed from it."""
        if len(self._levels) == 1:
            raise ValueError("there is no choice to take back")
        if self._levels.pop().is_applied:
            self._search.unchoose()

    def domains(self) -> dict[Var, list[Any]]:
        """The values left for each variable. A failure may have left one with none."""
        domains = {}
        for x in self._variables:
            gone = self.why(x)
            domains[x] = [v for v in self._assignment.domain(x.index) if v not in gone]
        return domains

    def why(self, variable: Var) -> dict[Any, str]:
        """Each value that it has lost, with the name of the rule or the choice that removed it."""
        if not isinstance(variable, Var):
            raise TypeError(f"why takes one of model.variables, not {variable!r}")
        x = variable.place_in(self._variables)
        return {v: why for level in self._levels for v, why in level.removed.get(x, {}).items()}

    @override
    def __repr__(self) -> str:
        return f"{printable(self._headline())}\n{tables.as_text(self._rows())}"

    def _repr_html_(self) -> str:
        return tables.as_html(self._rows(), self._headline())

    def _headline(self) -> str:
        chosen = f"Chosen: {', '.join(self.choices) or 'nothing'}."
        if self.failure is not None:
            first = next(level for level in self._levels if level.failure is not None)
            return f"{chosen} Failed at {first.text}, because of {self.failure}."
        is_solved = not self._assignment.unassigned(range(len(self._variables)))
        return f"{chosen} This is a solution." if is_solved else chosen

    def _rows(self) -> list[list[str]]:
        rows = [["variable", "values", "removed"]]
        for x, values in self.domains().items():
            by_cause = defaultdict(list)
            for value, cause in self.why(x).items():
                by_cause[cause].append(scalar(value))
            removed = "; ".join(f"{abridged(lost)} by {why}" for why, lost in by_cause.items())
            left = abridged(list(map(scalar, values)))
            rows.append([plain(repr(x)), f"{{{left}}}", removed])
        return rows

    def _note_wipeout(self) -> None:
        """The store refuses to remove a variable's last value, but the textbooks show it gone."""
        x, level = self._assignment.store.refused, self._levels[-1]
        if level.failure is not None and x >= 0:
            for value in self._assignment.domain(x):
                level.removed[x].setdefault(value, level.failure)

    def _atom(self, choice: csp.Constraint) -> Atom:
        inner = choice.inner if isinstance(choice, Not) else choice
        if isinstance(inner, Comparison):
            x, bound = inner.scope
            if isinstance(x, Var) and isinstance(bound, Constant):
                var = self._assignment.vars[x.place_in(self._variables)]
                if isinstance(inner, IsTrue):
                    return Atom(var, Relation.EQ, int(inner is choice))
                relation, step = ATOMS[inner.symbol if inner is choice else OPPOSITES[inner.symbol]]
                return Atom(var, relation, self._assignment.encode(bound.value) + step)
        raise csp.ModelError(
            f"`{choice}` cannot be a choice. A choice compares one variable with a value of its "
            "own, as in `x == 1` or `x != 1`, or an integer variable with an integer, as in "
            "`x <= 3`; add any other constraint to the model"
        )
