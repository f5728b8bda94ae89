"""Half-reification (Feydy, Somogyi and Stuckey, 2011).

If other constraints only ever want a Boolean true, `b <-> c` can be `b -> c`: nothing is gained
by forcing `b`, or by enforcing the negation of `c`. Keeps every solution of the visible variables.
"""

from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear, Within
from csp.flat.program import Program
from csp.presolve.locks import Locks
from csp.presolve.meter import Meter


def half_reify(program: Program, meter: Meter) -> None:
    if not any(item.is_reified for item in program.items):
        return
    locks = Locks(program, meter)
    # Backwards: an expression comes after its parts, and halving it takes locks off those.
    for item in program.items[::-1]:
        literal = item.condition
        if literal is None or not item.is_reified or literal.is_fixed() or isinstance(item, Within):
            continue
        meter.visit(program, item)
        # One lock each way is the item's own.
        is_wanted_true, is_wanted_false = (
            locks.against(literal, -1) > 1,
            locks.against(literal, 1) > 1,
        )
        if literal.root().is_visible or (is_wanted_true and is_wanted_false):
            continue
        if is_wanted_true or is_wanted_false:
            if isinstance(item, Linear) and len(item.variables) < 2:
                continue  # it is an atom, which costs nothing as it is
            halves = half_of(program, item, literal, is_wanted_true)
        else:
            halves = []
        locks.count(item, -1)
        program.remove(item)
        literal.root().is_relaxed = True
        literal.root().leaning = literal.scale if is_wanted_true else -literal.scale
        for half in halves:
            locks.count(half, 1)


def half_of(program: Program, item: Item, literal: FlatVar, is_positive: bool) -> list[Item]:
    """Add `literal -> item`, or else `not literal -> not item`. Returns the new items."""
    first = len(program.items)
    if isinstance(item, Linear):
        half = Linear(item.weights, item.variables, item.relation, item.total)
        if not is_positive:
            half.negate()
        program.add(half, literal if is_positive else program.negation(literal))
    elif is_positive:
        program.add_clause(item.variables, literal)
    else:
        for each in item.variables:
            program.add(AnyOf([literal, program.negation(each)]))
    return program.items[first:]
