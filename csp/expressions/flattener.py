"""Flattening: from trees of expressions to the variables and items of a flat program."""

from collections.abc import Container, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any, Literal

from csp._spelling import check_method_names
from csp.engine.clock import Clock
from csp.engine.domain import Domain, Listed
from csp.engine.errors import ModelError
from csp.engine.holes import DENSE_SPAN
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.expressions.codes import Codes, has_one_code
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import Constant, Expression, inside_out
from csp.expressions.sums import Sum
from csp.expressions.values import ValueSet
from csp.expressions.variables import FlatTerm, Var, Variable
from csp.flat.flat_var import FlatVar
from csp.flat.items import Opaque
from csp.flat.program import Program

LEAVES = frozenset([Var, Constant, FlatTerm])  # which need no flattening
DEEP = 16  # levels of recursion, after which an expression is flattened by a loop
BETWEEN_CHECKS = 200  # parts of expressions that are flattened between two looks at the clock
BATCH = 2000  # of a long list's members, between two looks at the clock
MOST_WRITTEN_OUT = 3  # times; an inner sum that is used more often gets a variable
MOST_WRITTEN_WHOLE = 150_000  # terms, in all the sums that are spared such variables

Role = Literal["enforce", "propagate", "check", "check the opposite"]


class Deferred:
    """A constraint written in Python, which has to wait for the engine's variables."""

    def __init__(
        self, constraint: Constraint, role: Role, named: list[tuple[Expression, FlatVar]]
    ) -> None:
        self.constraint, self.role = constraint, role
        self.named = named  # the formulas in its scope


class Flattener:
    """Each expression is flattened once, however many constraints share it."""

    is_presolved = False  # noted only for hooks
    rules: Sequence[Constraint] = ()  # all of the model's, for a form that depends on the others

    def __init__(self, codes: Codes, clock: Clock, program: Program | None = None) -> None:
        self.codes = codes
        self.clock = clock
        self.program = program or Program()
        self.decisions: list[FlatVar] = []  # one for each of the model's variables, in order
        self.known: dict[Expression, FlatVar] = {}
        self.shared: dict[Hashable, Any] = {}  # what a group of expressions is flattened from
        self.wanted: dict[Expression, FlatVar] = {}  # the formulas whose values the search reads
        self.captions: dict[FlatVar, str] = {}  # for a replay: what an auxiliary variable means
        self.empty: list[int] = []  # the places of the variables that have no value
        self.has_own_propagators = False  # a user's propagators might look at any variable
        self.is_verbatim = False  # if so, predicates get forward checking and nothing more
        self._depth = 0  # of expressions that are being flattened, one inside the other
        self._until_check = 0
        self._uses: dict[Expression, int] = {}  # how many sums have had each inner sum as a term
        self._written_whole = 0  # terms
        self._defined: dict[int, Expression] = {}  # by `id`: those that every solution defines

    def spend(self, parts: int) -> None:
        """Count work, and now and then look at the clock, which raises if time is up."""
        self._until_check -= parts
        if self._until_check < 0:
            self._until_check = BETWEEN_CHECKS
            self.clock.check()

    # Variables

    def declare(self) -> None:
        """Make a decision of each of the model's variables."""
        domain, pattern = None, self.program.constant(0)
        for place, variable in enumerate(self.codes.variables):
            if variable.domain is domain:
                x = self.program.new_like(pattern)
            else:
                x = pattern = self._over(variable.domain)
                domain = variable.domain if variable.domain.members else None
                self.empty += [] if domain else [place]
            x.is_decision = x.is_visible = True
            self.decisions.append(x)
            self.spend(1)

    def _over(self, domain: ValueSet) -> FlatVar:
        members = domain.members
        if not isinstance(members, Domain):
            if not members:
                self.program.fail()
                return self.program.new_var(0, 0)  # a stand-in: no variable can be empty
            if isinstance(members, range) and members.step == 1:
                return self.program.new_var(members[0], members[-1])
            if not isinstance(members, range) or len(members) <= DENSE_SPAN:
                return self.listed(sorted(self.codes.encode_domain(members)))
            members = Listed(members)
        check_method_names(members, Domain)
        low, high = map(int, members.bounds())
        x = self.program.new_var(low, max(low, high))
        x.lazy, x.is_spared = members, True
        return x

    def listed(self, codes: list[int]) -> FlatVar:
        x = self.program.new_var(codes[0], codes[-1])
        x.values = codes if len(codes) <= codes[-1] - codes[0] else None
        x.has_labels = codes[-1] > INTEGER_LIMIT
        return x

    def variable(self, variable: Var) -> FlatVar:
        return self.decisions[variable.place_in(self.codes.variables)]

    def imported(self, x: IntVar) -> FlatVar:
        raise ModelError("what builder.helper() gives belongs to one search, and not in a model")

    def constant(self, value: Hashable) -> FlatVar:
        code = self.codes.encode(value)
        x = self.program.constant(code)
        x.has_labels = code > INTEGER_LIMIT
        return x

    # Expressions

    def integer(self, expression: Expression) -> FlatVar:
        """The variable that holds an expression's value, or a label's code."""
        if type(expression) in LEAVES:
            return expression._flatten(self)
        if expression not in self.known:
            self._enter(expression)
            self.known[expression] = expression._flatten(self)
            self._depth -= 1
        return self.known[expression]

    def integers(self, expressions: Iterable[Expression]) -> list[FlatVar]:
        rest = iter(expressions)
        xs: list[FlatVar] = []
        while batch := list(islice(rest, BATCH)):
            self.spend(len(batch) >> 3)
            xs += map(self.integer, batch)
        return xs

    def may_write_out(self, inner: Sum) -> bool:
        """Whether to replace an inner sum by its terms this time, and not by a variable."""
        uses = self._uses[inner] = self._uses.get(inner, 0) + 1
        self.spend(inner.count if uses <= MOST_WRITTEN_OUT else 1)
        return uses <= MOST_WRITTEN_OUT

    def may_write_whole(self, total: Sum) -> bool:
        """Whether there is room to replace all its inner sums by their terms."""
        if self._written_whole + total.length > MOST_WRITTEN_WHOLE:
            return False
        self._written_whole += total.length
        self.spend(total.length)
        return True

    def want(self, expression: Expression) -> None:
        """Give an expression an engine variable, from which presolve drops no possible value."""
        x = self.integer(expression)
        x.root().is_visible = x.root().is_spared = True
        if type(expression) is not Var:
            self.wanted[expression] = x

    def minimize(self, cost: Expression) -> None:
        for requirement in requirements(cost):
            requirement._enforce(self, None)
        x = self.number(cost)
        x.root().is_visible = True
        self.program.objectives.append(x)

    def number(self, expression: Expression) -> FlatVar:
        """`integer`, but it refuses labels, which a user's `Variable` only shows when flattened."""
        x = self.integer(expression)
        if x.has_labels and x.most() > INTEGER_LIMIT:
            raise ModelError(f"{expression} is not an integer, so it cannot be used as a number")
        return x

    def numbers(self, expressions: Iterable[Expression]) -> list[FlatVar]:
        return list(map(self.number, expressions))

    def _enter(self, expression: Expression) -> None:
        """Flatten the parts of a deep expression innermost first, to spare Python's stack."""
        self.spend(1)
        self._depth += 1
        if self._depth >= DEEP:
            for part in inside_out([expression], self.known.__contains__):
                if part is expression or isinstance(part, Variable | Constant):
                    continue
                if not isinstance(part, Sum) or self._uses.get(part, 0) >= MOST_WRITTEN_OUT:
                    self.integer(part)

    # Constraints

    def literal(self, constraint: Constraint) -> FlatVar:
        """A literal that is true exactly when the constraint holds."""
        if constraint not in self.known:
            self._enter(constraint)
            defined = [each._literal(self) for each in self._requirements(constraint)]
            literal = constraint._literal(self)
            self.known[constraint] = (
                self.program.all_of([*defined, literal]) if defined else literal
            )
            self._depth -= 1
        return self.known[constraint]

    def definedness(self, root: Expression) -> FlatVar:
        """A literal that is true exactly when an expression or a constraint's scope is defined."""
        return self.program.all_of([each._literal(self) for each in self._requirements(root)])

    def is_total(self, constraint: Constraint) -> bool:
        """Whether the constraint's scope is always defined."""
        return not self._requirements(constraint)

    def _requirements(self, root: Expression, *, are_enforced: bool = False) -> list[Constraint]:
        """Those not yet known to hold, so that a chain of formulas is not walked for each link."""
        walked: dict[int, Expression] = {}
        found = requirements(root, self._defined, walked)
        if len(walked) > DEEP and (are_enforced or not found):
            self._defined.update(walked)
        return found

    def require(self, constraint: Constraint, condition: FlatVar | None = None) -> None:
        """Make the constraint hold: always, or whenever the literal `condition` is true."""
        if condition is not None and condition.least():
            condition = None
        self.spend(1)
        self._depth += 1
        if self._depth < DEEP:
            for requirement in self._requirements(constraint, are_enforced=condition is None):
                requirement._enforce(self, condition)
            constraint._enforce(self, condition)
        else:  # implications inside each other, perhaps too many for Python's stack
            self.program.add_clause([self.literal(constraint)], condition)
        self._depth -= 1

    def defer(self, constraint: Constraint, role: Role, condition: FlatVar | None) -> None:
        named = list(constraint._operands)
        if not all(map(has_one_code, named)):
            self.codes.reader(constraint._operands, named := [])
        xs = self.integers(named)
        for x in xs:
            x.root().is_visible = x.root().is_spared = True
        formulas = [pair for pair in zip(named, xs, strict=True) if type(pair[0]) is not Var]
        self.program.add(Opaque(Deferred(constraint, role, formulas), xs), condition)
        if not isinstance(constraint, BuiltIn):
            check_method_names(constraint, Constraint)
            self.has_own_propagators |= type(constraint).propagators is not Constraint.propagators

    def name_of(self, x: FlatVar | None, otherwise: object) -> object:
        """The expression that a variable stands for, to name it in an error."""
        return next((expression for expression, y in self.known.items() if y is x), otherwise)

    # What hooks need to know. Without them it is left out, and `build/credits.py` fills it in.

    def noting_rewrites(self, presolves: bool) -> AbstractContextManager[None]:
        """The context in which presolve runs."""
        return nullcontext()

    def conditions_for_hooks(self) -> Iterable[tuple[Constraint, FlatVar]]:
        """The constraints that expressions contain, each with its literal, unless that is fixed."""
        return ()


def requirements(
    root: Expression, defined: Container[int] = (), seen: dict[int, Expression] | None = None
) -> list[Constraint]:
    """What must hold for an expression, or for a constraint's scope, to be defined: inside out.
    It skips the parts whose `id` is in `defined`, and notes the others in `seen`."""
    found: list[Constraint] = []
    pending = list(root._operands) if isinstance(root, Constraint) else [root]
    seen = {} if seen is None else seen
    while pending:
        expression = pending.pop()
        # An inner constraint is never undefined: it is false instead.
        if (
            type(expression) not in LEAVES
            and expression._can_be_undefined
            and id(expression) not in seen
            and id(expression) not in defined
        ):
            seen[id(expression)] = expression
            found += expression._requirements()
            pending.extend(expression._operands)
    return found[::-1]
