"""A store that outlives its searches: it takes more rules, and assumptions as atoms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from csp._collector import collector_paused
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.comparison import Comparison
from csp.expressions.expression import Constant
from csp.expressions.flattener import requirements
from csp.expressions.logic import Not
from csp.expressions.values import as_integer
from csp.expressions.variables import Var
from csp.search.config import SearchConfig
from csp.search.portfolio.phases import set_first_phases
from csp.search.portfolio.rounds import default_strategies
from csp.search.strategy import InSequence
from csp.search.under_assumptions import AssumptionSearch
from csp.solve.options import Options
from csp.solve.run import DepthLimit

if TYPE_CHECKING:
    from csp.build.problem import Rule
    from csp.build.snapshot import Snapshot
    from csp.engine.clock import Clock
    from csp.engine.intvar import IntVar
    from csp.expressions.constraint import Constraint
    from csp.expressions.expression import Expression

GRACE = 0.05  # seconds past a time limit, for the search to come to a point where it can pause
SMALL = 1000  # variables and propagators: so many are not worth building anew for
# By symbol: the relation, and what to add to the constant.
ATOMS = {
    "==": (Relation.EQ, 0),
    "!=": (Relation.NE, 0),
    "<=": (Relation.LE, 0),
    "<": (Relation.LE, -1),
    ">=": (Relation.GE, 0),
    ">": (Relation.GE, 1),
}


class KeptStore:
    """An exception from inside the engine may leave it halfway, so its owner then drops it."""

    def __init__(self, problem: Snapshot, limit: Clock) -> None:
        self.limit = limit  # that of the question at hand
        self.overdue_since: float | None = None
        options = Options()
        options.clock.on_check = limit.check
        with DepthLimit(), collector_paused():
            self.builder = problem.build(options)
        options.clock.on_check = self.stop_if_overdue
        self.store = self.builder.store
        self.inquiry = AssumptionSearch(self.store)
        self.build_work: int = self.store.work()
        self.share = 0.5  # of work, beside a search that is built anew; see `Question`
        self.is_halfway = False  # the engine is at work, or an exception came while it was
        self.covered = -1  # the number of variables that the strategies know
        self.needed = self.size()  # for the rules
        self.pace = options.clock.elapsed() / max(self.needed, SMALL)  # of building, in seconds
        self.settled = self.needed  # for those that it had at the last question
        self.selectors: dict[Constraint, Atom] = {}  # each switches on an assumption
        self.sizes: dict[Expression, int] = {}  # what posting each assumption or formula took

    def begin(self, limit: Clock) -> None:
        self.limit, self.overdue_since = limit, None

    def stop_if_overdue(self) -> None:
        """A limit is looked at between two choices. Only if none comes is propagation cut off."""
        if self.limit.has_expired():
            if self.overdue_since is None:
                self.overdue_since = self.limit.elapsed()
            elif self.limit.elapsed() > self.overdue_since + GRACE:
                self.is_halfway = True
                self.limit.check()

    def size(self) -> int:
        """Without the nogoods, which have a bound of their own."""
        builder = self.builder
        return len(self.store.vars) + len(builder.encoder.origins) + len(builder.lowered)

    def is_worth_rebuilding(self, costs: Iterable[Expression], limit: Clock) -> bool:
        """If most of it is left over from old questions, or is new and has not been presolved.
        That can wait for a question with time to spare."""
        if (left := limit.left()) is not None and left < 2 * self.pace * self.needed:
            return False
        in_use = self.needed + sum(self.sizes.get(x, 0) for x in (*self.selectors, *costs))
        return self.size() > 2 * in_use + SMALL or self.needed > 2 * self.settled + SMALL

    def add(self, variables: Sequence[Var], rules: Sequence[Rule] = ()) -> None:
        """Take in more rules, and those of the variables that are new."""
        newer = variables[len(self.builder.variables) :]
        if not newer and not rules:
            return
        before = self.size()
        self.inquiry.to_root()
        if newer:
            self.builder.declare(newer)
        with DepthLimit():
            for rule in rules:
                self.builder.require(rule.constraint)
        self.needed += self.size() - before

    def var(self, expression: Expression) -> IntVar:
        if not isinstance(expression, Var) and expression not in self.builder.lowered:
            self.inquiry.to_root()
            before = self.size()
            with DepthLimit():
                self.builder.var(expression)
            self.sizes[expression] = self.size() - before
        return self.builder.var(expression)

    def assume(self, constraints: Sequence[Constraint]) -> list[Atom]:
        """An atom for each, under which it holds. Those of earlier questions are given up."""
        self.settled = self.needed
        wanted = set(constraints)
        for old in [each for each in self.selectors if each not in wanted]:
            self.inquiry.to_root()
            self.builder.post(~self.selectors.pop(old))
        return [self.as_atom(each) or self.selector(each) for each in constraints]

    def as_atom(self, constraint: Constraint) -> Atom | None:
        """That of a pick such as `x == 2`, which needs nothing posted."""
        if isinstance(constraint, Not):
            atom = self.as_atom(constraint.inner) if type(constraint.inner) is not Not else None
            return None if atom is None else ~atom
        if not isinstance(constraint, Comparison):
            return None
        subject, constant = constraint.scope
        if not isinstance(constant, Constant):
            return None
        if isinstance(subject, Var):
            x = self.builder.var(subject)
        elif subject in self.builder.lowered and not requirements(constraint):
            x = self.builder.lowered[subject]
        else:
            return None
        relation, shift = ATOMS[constraint.symbol]
        if (number := as_integer(constant.value)) is not None:
            is_numeric = relation < Relation.LE or x.top <= INTEGER_LIMIT
            fits = is_numeric and abs(number) <= INTEGER_LIMIT
            return Atom(x, relation, number + shift) if fits else None
        if relation < Relation.LE and constant.value in (subject._labels or ()):
            return Atom(x, relation, self.builder.code(constant.value))
        return None

    def selector(self, constraint: Constraint) -> Atom:
        if constraint not in self.selectors:
            self.inquiry.to_root()
            before, atom = self.size(), self.builder.encoder.new_literal()
            try:
                with DepthLimit():
                    self.builder.require(constraint, atom)
            except BaseException:
                self.builder.post(~atom)
                raise
            self.selectors[constraint], self.sizes[constraint] = atom, self.size() - before
        return self.selectors[constraint]

    def cover(self) -> None:
        """Have the search decide all the variables that the store has by now."""
        if self.covered != len(self.store.vars):
            self.covered, structure = len(self.store.vars), self.builder.structure
            set_first_phases(structure, [])
            config = SearchConfig(learns=True, branches_on_activity=True)
            strategies = default_strategies(self.inquiry.search, config, structure)
            self.inquiry.usual = InSequence(strategies)
