"""A store that outlives its searches: it takes more rules, and assumptions as atoms."""

from collections.abc import Iterable, Sequence

from csp._collector import collector_paused
from csp.build.built import deep_expressions_refused
from csp.build.problem import Needs
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.expressions.comparison import ATOMS, Comparison
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import requirements
from csp.expressions.logic import Not
from csp.expressions.values import as_integer
from csp.expressions.variables import Var
from csp.search.config import SearchConfig
from csp.search.portfolio.phases import set_first_phases
from csp.search.portfolio.rounds import default_strategies
from csp.search.strategy import InSequence
from csp.search.under_assumptions import AssumptionSearch

GRACE = 0.05  # seconds past a time limit, for the search to come to a point where it can pause
SMALL = 1000  # variables and propagators: a store is not rebuilt to save so few


class IncrementalStore:
    """It has no objective and no assumption of its own, so every nogood that it learns stays true.

    An exception from inside the engine may leave it inconsistent. Its owner must then drop it.
    """

    def __init__(self, problem: Snapshot, limit: Clock) -> None:
        self.limit = limit  # the clock of the current query
        self.overdue_since: float | None = None
        clock = Clock()  # the store's own, which looks at `limit` in its stead
        clock.on_check = limit.check
        with deep_expressions_refused(), collector_paused():
            self.built = problem.build(Needs(), clock)
        clock.on_check = self.stop_if_overdue
        self.store = self.built.store
        self.searcher = AssumptionSearch(self.store)
        self.build_work: int = self.store.work()
        self.share = 0.5  # its work for each unit that a fresh search gets; see query.py
        self.is_inconsistent = False  # the engine is at work, or was when an exception came
        self.covered = -1  # the number of variables that the search's strategies know
        # Sizes, as `size` counts them:
        self.rules_size = self.size()  # what the rules take,
        self.size_at_last_query = self.rules_size  # what they took at the last query,
        self.sizes: dict[Expression, int] = {}  # and what each assumption or formula has added
        self.seconds_per_size = clock.elapsed() / max(self.rules_size, SMALL)  # when building
        self.selectors: dict[Constraint, Atom] = {}  # each switches on an assumption

    def begin(self, limit: Clock) -> None:
        self.limit, self.overdue_since = limit, None

    def stop_if_overdue(self) -> None:
        """A query stops between two choices, which leaves the store fit for the next. Only a
        propagation that goes on well past the limit is cut off."""
        if self.limit.has_expired():
            if self.overdue_since is None:
                self.overdue_since = self.limit.elapsed()
            elif self.limit.elapsed() > self.overdue_since + GRACE:
                self.is_inconsistent = True
                self.limit.check()

    def size(self) -> int:
        """Its variables, propagators and formulas. Nogoods have a limit of their own."""
        built = self.built
        return len(self.store.vars) + len(built.encoder.origins) + len(built.lowered)

    def is_worth_rebuilding(self, costs: Iterable[Expression], limit: Clock) -> bool:
        """Whether most of it is left over from old queries, or was added since the last and has
        not been presolved. A query with little time leaves the rebuilding to a later one."""
        left, needed = limit.left(), self.seconds_per_size * self.rules_size
        if left is not None and left < 2 * needed:
            return False
        in_use = self.rules_size + sum(self.sizes.get(x, 0) for x in (*self.selectors, *costs))
        return (
            self.size() > 2 * in_use + SMALL
            or self.rules_size > 2 * self.size_at_last_query + SMALL
        )

    def add(self, variables: Sequence[Var], rules: Sequence[Rule] = ()) -> None:
        """Take in more rules, and those of the variables that are new."""
        newer = variables[len(self.built.variables) :]
        if not newer and not rules:
            return
        before = self.size()
        self.searcher.to_root()
        if newer:
            self.built.declare(newer)
        with deep_expressions_refused():
            for rule in rules:
                self.built.require(rule.constraint)
        self.rules_size += self.size() - before

    def var(self, expression: Expression) -> IntVar:
        if not isinstance(expression, Var) and expression not in self.built.lowered:
            self.searcher.to_root()
            before = self.size()
            with deep_expressions_refused():
                self.built.var(expression)
            self.sizes[expression] = self.size() - before
        return self.built.var(expression)

    def assume(self, constraints: Sequence[Constraint]) -> list[Atom]:
        """For each constraint, an atom that makes it hold. Earlier assumptions are switched off."""
        self.size_at_last_query = self.rules_size
        wanted = set(constraints)
        for old in [each for each in self.selectors if each not in wanted]:
            self.searcher.to_root()
            self.built.post(~self.selectors.pop(old))
        return [self.as_atom(each) or self.selector(each) for each in constraints]

    def as_atom(self, constraint: Constraint) -> Atom | None:
        """The atom for a constraint as simple as `x == 2`, which then needs no selector."""
        if isinstance(constraint, Not):
            atom = self.as_atom(constraint.inner) if type(constraint.inner) is not Not else None
            return None if atom is None else ~atom
        if not isinstance(constraint, Comparison):
            return None
        subject, constant = constraint.scope
        if not isinstance(constant, Constant):
            return None
        if isinstance(subject, Var):
            x = self.built.var(subject)
        elif subject in self.built.lowered and not requirements(constraint):
            x = self.built.lowered[subject]
        else:
            return None
        relation, shift = ATOMS[constraint.symbol]
        if (number := as_integer(constant.value)) is not None:
            is_numeric = relation < Relation.LE or x.top <= INTEGER_LIMIT
            fits = is_numeric and abs(number) <= INTEGER_LIMIT
            return Atom(x, relation, number + shift) if fits else None
        if relation < Relation.LE and constant.value in (subject._labels or ()):
            return Atom(x, relation, self.built.codes.encode(constant.value))
        return None

    def selector(self, constraint: Constraint) -> Atom:
        if constraint not in self.selectors:
            self.searcher.to_root()
            before, atom = self.size(), self.built.encoder.new_literal()
            try:
                with deep_expressions_refused():
                    self.built.require(constraint, atom)
            except BaseException:
                self.built.post(~atom)
                raise
            self.selectors[constraint], self.sizes[constraint] = atom, self.size() - before
        return self.selectors[constraint]

    def cover(self) -> None:
        """Have the search decide all the variables that the store has by now."""
        if self.covered != len(self.store.vars):
            self.covered, structure = len(self.store.vars), self.built.structure
            set_first_phases(structure, [])
            config = SearchConfig(learns=True, branches_on_activity=True)
            strategies = default_strategies(self.searcher.search, config, structure)
            self.searcher.usual = InSequence(strategies)
