"""States FlatZinc's builtins in the flat program."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.flat.flat_var import FlatVar
from csp.flat.items import UNDECIDED, AnyOf, Linear, Within, runs_of
from csp.flat.program import Program

# Presolve gives up on a huge program unless it finds things. What is simplified while reading
# counts as its findings.
STEPS_SPARED: Final = 3


@final
class Poster:
    """The constraint at hand holds if `control` is true, and with `is_reified` only then."""

    def __init__(self, program: Program) -> None:
        self.program: Final = program
        self.control: FlatVar | None = None
        self.is_reified = False
        self.strength = "auto"
        # The first reified comparison of each variable with each constant.
        self.comparisons: Final[dict[tuple[int, int, bool, int], Linear]] = {}

    # Relations

    def linear(self, weights: list[int], terms: list[FlatVar], relation: i64, total: int) -> None:
        check_weights(weights, terms)
        item = Linear(weights, terms, relation, total)
        item.wants_holes = self.strength == "domain"
        control = self.control
        if (
            control is None
            or not self.is_reified
            or len(terms) > 2
            or not self.reuse(item, control)
        ):
            self.program.add(item, control, self.is_reified)

    def reuse(self, item: Linear, control: FlatVar) -> bool:
        """Make the control a view of a literal that already says the same, if there is one.

        Presolve would too, but in a large file these can be most of the constraints.
        """
        item.normalise()
        if len(item.variables) != 1 or item.truth() != UNDECIDED:
            return False
        x, weight = item.variables[0], item.weights[0]
        if x.is_zero_one():
            return self.merge(control, x, not item.accepts(weight))
        key = (int(x.index), weight, item.relation == Relation.LE, item.total)
        first = self.comparisons.setdefault(key, item)
        literal = first.condition  # none yet, if it is this item
        return literal is not None and self.merge(control, literal, first.relation != item.relation)

    def merge(self, x: FlatVar, literal: FlatVar, is_negated: bool) -> bool:
        """Make `x` a view of a literal, if it is an open Boolean that MiniZinc introduced."""
        root = literal.root()
        if x.parent is not None or x.is_decision or x is root:
            return False
        if not (x.is_zero_one() and root.is_zero_one()):
            return False
        is_negated = is_negated != (literal.scale < 0)
        self.program.make_view(x, root, -1 if is_negated else 1, int(is_negated))
        self.program.removals += STEPS_SPARED
        return True

    def convert(self, boolean: FlatVar, integer: FlatVar) -> None:
        if self.control is not None or not self.merge(integer, boolean, False):
            self.linear([1, -1], [boolean, integer], Relation.EQ, 0)

    def sum_to(self, weights: list[int], terms: list[FlatVar], how: i64, total: FlatVar) -> None:
        check_weights(weights, terms)
        self.linear([*weights, -1], [*terms, total], how, 0)

    def any_of(self, positive: list[FlatVar], negative: list[FlatVar]) -> None:
        literals = positive + self.negations(negative) if negative else positive
        if self.is_reified:
            self.program.add(AnyOf(literals), self.control, True)
        else:
            self.program.add_clause(literals, self.control)

    def all_of(self, positive: list[FlatVar], negative: list[FlatVar]) -> None:
        program, control = self.program, self.control
        if control is not None and self.is_reified:
            program.add(AnyOf(self.negations(positive) + negative), program.negation(control), True)
        else:
            for literal in positive + self.negations(negative):
                program.add_clause([literal], control)

    def negations(self, literals: list[FlatVar]) -> list[FlatVar]:
        return [self.program.negation(each) for each in literals]

    def odd(self, literals: list[FlatVar]) -> None:
        last = literals[-1] if literals else self.program.constant(0)
        self.linear([1, 1], [self.program.parity(literals[:-1]), last], Relation.EQ, 1)

    def within(self, x: FlatVar, members: range | list[int]) -> None:
        program = self.program
        if self.control is None:
            confine(program, x, members)
        elif isinstance(members, list):
            program.add(Within(x, runs_of(members)), self.control, self.is_reified)
        elif members.start + 1 == members.stop:
            self.linear([1], [x], Relation.EQ, members.start)
        else:
            above = program.reified(Linear([-1], [x], Relation.LE, -members.start))
            self.all_of(
                [above, program.reified(Linear([1], [x], Relation.LE, members.stop - 1))], []
            )

    # Functions, which MiniZinc never reifies

    def operation(self, name: str, x: FlatVar, y: FlatVar, result: FlatVar) -> None:
        program = self.program
        if name == "div" or name == "mod":
            program.add(Linear([1], [y], Relation.NE, 0))
        elif name == "pow":
            is_natural = program.reified(Linear([-1], [y], Relation.LE, 0))
            program.add(Linear([1], [x], Relation.NE, 0), program.negation(is_natural))
        program.add_function(name, [x, y], result)

    def extremum(self, name: str, members: list[FlatVar], result: FlatVar) -> None:
        if not members:
            raise ModelError(f"an empty array has no {name}imum")
        self.program.add_function(name, members, result)

    def element(self, index: FlatVar, entries: list[FlatVar], result: FlatVar) -> None:
        program = self.program
        program.narrow(index, 1, len(entries))
        if entries:
            program.add_function("element", [*entries, program.view(index, 1, -1)], result)


def confine(program: Program, x: FlatVar, members: range | list[int]) -> None:
    if isinstance(members, list):
        program.keep(x, members)
    else:
        program.narrow(x, members.start, members.stop - 1)


def check_weights(weights: list[int], terms: list[FlatVar]) -> None:
    if len(weights) != len(terms):
        raise ModelError(f"there are {len(weights)} coefficients but {len(terms)} variables")
