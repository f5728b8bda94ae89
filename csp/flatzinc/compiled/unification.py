"""Takes out the constraints that only give a variable another name.

An integer becomes a root plus an offset, and a Boolean that stands for a comparison with a
constant becomes that comparison. Neither then costs a variable or a propagator.
"""

from typing import Final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flatzinc.compiled.program import ODD, Call, Comparison, Definition, Item, Logic, Program
from csp.flatzinc.compiled.variables import UNBOUNDED, Variable

LARGEST_OFFSET: Final = 1 << 40  # so that no shifted value leaves the engine's integers


def unify(program: Program) -> None:
    """Join the variables that are equal up to an offset, and narrow domains where that is plain."""
    program.items = [item for item in program.items if not is_absorbed(item)]


def is_absorbed(item: Item) -> bool:
    if item.control is not None:
        return False
    if isinstance(item, Comparison):
        return item.relation == Relation.EQ and absorb_equation(item)
    if isinstance(item, Logic):
        is_equality = item.quantity == ODD and len(item.positive) == len(item.negative) == 1
        return is_equality and join(item.positive[0], item.negative[0], 0)
    assert isinstance(item, Call)
    if item.name == "set_in" and not item.arguments[0].is_fixed():
        item.arguments[0].confine(item.arguments[1])
        return True
    if item.name == "element":
        narrow_element(item.arguments[0], item.arguments[1], item.arguments[2])
    return False


def open_places(item: Comparison) -> tuple[int, int, int]:
    """The places of up to two terms that are not fixed, else -1, and what they must add up to."""
    first = second = -1
    rest = item.total
    for place in range(len(item.terms)):
        term, weight = item.terms[place], item.weights[place]
        if term.is_fixed() or not weight:
            rest -= weight * term.least()
        elif first < 0:
            first = place
        elif second < 0:
            second = place
        else:
            return -1, -1, 0
    return first, second, rest


def absorb_equation(item: Comparison) -> bool:
    first, second, rest = open_places(item)
    if first < 0:
        return False
    weight = item.weights[first]
    if rest % weight or abs(rest // weight) > LARGEST_OFFSET:
        return False
    if second < 0:
        item.terms[first].narrow(rest // weight, rest // weight)
        return True
    return item.weights[second] == -weight and join(
        item.terms[first], item.terms[second], rest // weight
    )


def join(x: Variable, y: Variable, gap: int) -> bool:
    """Make `x == y + gap`, if that is simple."""
    if x.is_fixed() or y.is_fixed():
        return False
    x_root, y_root = x.root(), y.root()
    offset = y.offset + gap - x.offset
    if x_root is y_root or abs(offset) > LARGEST_OFFSET:
        return x_root is y_root and not offset
    if x_root.is_decision and not y_root.is_decision:
        y_root.join(x_root, -offset)
    else:
        x_root.join(y_root, offset)
    return True


def narrow_element(index: Variable, entries: list[Variable], result: Variable) -> None:
    """The propagators count on this."""
    if not index.is_fixed():
        index.narrow(1, len(entries))
    if not result.is_fixed() and all(entry.is_fixed() for entry in entries):
        result.keep(sorted({entry.least() for entry in entries}))


def has_open_bounds(program: Program) -> bool:
    return any(x.least() == -UNBOUNDED or x.most() == UNBOUNDED for x in program.variables)


def define_booleans(program: Program) -> None:
    """Number the roots, and find those that can be atoms. No domain may change after this."""
    for variable in program.variables:
        if variable.parent is None and variable.low != variable.high:
            program.is_impossible = program.is_impossible or variable.low > variable.high
            variable.index = len(program.roots)
            program.roots.append(variable)
    # A root that is defined, or that a definition rests on, is taken: so there are no cycles.
    taken = [root.is_needed for root in program.roots]
    items = [item for item in program.items if not defines_comparison(item, taken, program)]
    program.items = [item for item in items if not defines_negation(item, taken, program)]
    defined = {definition.root for definition in program.definitions}
    for root in program.roots:
        if root.is_needed or (root.is_decision and root not in defined):
            program.decisions.append(root)


def defines_comparison(item: Item, taken: list[bool], program: Program) -> bool:
    if not isinstance(item, Comparison) or item.control is None or not item.is_reified:
        return False
    place, second, rest = open_places(item)
    if place < 0 or second >= 0:
        return False
    weight, relation = item.weights[place], item.relation
    value = rest // weight
    if relation == Relation.LE and weight < 0:
        relation, value = Relation.GE, -(rest // -weight)
    elif relation != Relation.LE and rest % weight:
        return False
    return abs(value) < UNBOUNDED and define(
        item.control, item.terms[place], relation, value, taken, program
    )


def defines_negation(item: Item, taken: list[bool], program: Program) -> bool:
    if not isinstance(item, Logic) or item.control is not None or item.quantity != ODD:
        return False
    if len(item.positive) != 2 or item.negative:
        return False
    a, b = item.positive[0], item.positive[1]
    return define(b, a, Relation.LE, 0, taken, program) or define(
        a, b, Relation.LE, 0, taken, program
    )


def define(
    boolean: Variable,
    subject: Variable,
    relation: i64,
    value: int,
    taken: list[bool],
    program: Program,
) -> bool:
    root = boolean.root()
    if root.is_fixed() or subject.is_fixed() or taken[root.index] or subject.root() is root:
        return False
    taken[root.index] = taken[subject.root().index] = True
    program.definitions.append(Definition(root, subject, relation, value))
    return True
