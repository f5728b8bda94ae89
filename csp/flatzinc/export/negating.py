"""The negation of a global constraint, which the engine itself only checks in Python."""

from itertools import product
from math import prod

from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.variables import MOST_TABULATED
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear
from csp.flat.program import Program
from csp.lowering.tables import ListedRows


def deny(flat: Flattener, constraint: Constraint, condition: FlatVar | None) -> None:
    """Make it false whenever `condition` is true.

    Flattened under a switch, it falls into definitions of auxiliary variables, which always hold,
    and demands, which depend on the switch. It is false where one of its demands is.
    """
    program = flat.program
    first, switch = len(program.items), program.new_var(0, 1)
    constraint._enforce(flat, switch)
    demands = _demands(program.items[first:], switch, program.variables[switch.index + 1 :])
    program.fix(switch, int(demands is not None))
    if demands is None:
        _forbid_each_case(flat, constraint, condition)
        return
    program.items[first:] = [item for item in program.items[first:] if item not in demands]
    breaches = []
    for item in demands:
        applies = item.condition or switch
        breaches.append(program.all_of([applies, program.negation(literal_of(program, item))]))
    program.add_clause(breaches, condition)


def literal_of(program: Program, item: Item) -> FlatVar:
    """A literal that is true exactly when the item holds. It takes the place of its condition."""
    if isinstance(item, Linear):
        return program.reified(item)
    if isinstance(item, AnyOf):
        return program.any_of(item.variables)
    program.add(item, literal := program.new_var(0, 1), True)
    return literal


def _demands(items: list[Item], switch: FlatVar, made: list[FlatVar]) -> dict[Item, None] | None:
    """The items that are no definitions. None if one of the `made` variables has no definition: the
    items then say that some value of it fits, which cannot be negated item by item."""
    free = {x for x in made if not x.is_fixed()}
    switched, demands = {switch}, []
    for item in items:
        scope = item.variables if item.condition is None else [*item.variables, item.condition]
        is_switched = any(x.root() in switched for x in scope)
        defined = _defined(item)
        if defined is not None and defined in free:
            free.remove(defined)
            switched.update([defined] * is_switched)
        elif is_switched:
            demands.append(item)
    return dict.fromkeys(demands) if not free and all(map(_is_demand, demands)) else None


def _forbid_each_case(flat: Flattener, constraint: Constraint, condition: FlatVar | None) -> None:
    named: list[Expression] = []
    read = flat.codes.reader(constraint._operands, named)
    xs = flat.integers(named)
    roots = list(dict.fromkeys(x.root() for x in xs))
    if prod(root.size() for root in roots) > MOST_TABULATED:
        raise ModelError(
            f"that {constraint} is false can only be written by listing its cases, and it has "
            f"over {MOST_TABULATED:,}"
        )
    places, rows = [roots.index(x.root()) for x in xs], []
    for row in product(*(root.members() for root in roots)):
        codes = [x.scale * row[place] + x.offset for x, place in zip(xs, places, strict=True)]
        if constraint.holds(read(codes)):
            rows.append(row)
    flat.program.add_call(ListedRows, roots, (rows, False), condition)


def _is_demand(item: Item) -> bool:
    return isinstance(item, AnyOf) if item.condition is None else not item.is_reified


def _defined(item: Item) -> FlatVar | None:
    """The variable that follows from the others, as the program's own functions write them."""
    if item.condition is not None:
        return item.condition if item.is_reified else None
    if isinstance(item, Linear) and item.relation == Relation.EQ and item.weights[-1:] == [-1]:
        return item.variables[-1]
    return item.result()
