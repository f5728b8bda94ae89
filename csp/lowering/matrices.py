"""Finds the look-ups in a matrix, which a flat program states by a computed index.

Such an index needs no variable: `MatrixElement` reasons about the row and the column directly.
"""

from typing import Final

from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.flat.flat_var import FlatVar
from csp.flat.items import Function, Linear
from csp.flat.program import Program
from csp.lowering.terms import Terms
from csp.propagators.matrix_element import Axis, MatrixElement

PAIRS_PER_ENTRY: Final = 2  # with more pairs of a row and a column, the array is no matrix


def take_matrix_indexes(program: Program) -> dict[FlatVar, Linear]:
    """Remove the equations `index == width * row + column` whose index only serves look-ups."""
    equations: list[Linear] = []
    for item in program.items:
        if isinstance(item, Linear) and item.wants_holes and item.condition is None:
            item.normalise()
            if item.relation == Relation.EQ and len(item.variables) == 3:
                equations.append(item)
    found: dict[FlatVar, Linear] = {}
    if not equations:
        return found
    uses = {x: 0 for equation in equations for x in equation.variables}
    lengths = count_uses(program, uses)
    for equation in equations:
        for index in equation.variables:
            if (
                index in lengths
                and uses[index] == 1
                and not (index.is_visible or index.is_decision)
            ):
                row, column = [x for x in equation.variables if x is not index]
                pairs = (row.high - row.low + 1) * (column.high - column.low + 1)
                if pairs <= PAIRS_PER_ENTRY * lengths[index] and not index.is_atom:
                    found[index], equation.is_removed = equation, True
                    break
    program.drop_removed()
    return found


def count_uses(program: Program, uses: dict[FlatVar, int]) -> dict[FlatVar, int]:
    """Count in `uses` how often each root occurs other than as the index of a look-up. Returns,
    for each root that is such an index, the length of its shortest array."""
    lengths: dict[FlatVar, int] = {}
    for item in [*program.items, *program.atoms]:
        is_lookup = isinstance(item, Function) and item.name == "element"
        for place, x in enumerate(item.variables):
            root = x.root()
            if is_lookup and place == len(item.variables) - 2:
                lengths[root] = min(lengths.get(root, place), place)
            elif root in uses:
                uses[root] += 1
        if item.condition is not None and item.condition.root() in uses:
            uses[item.condition.root()] += 1
    return lengths


def matrix_element(
    terms: Terms, equation: Linear, array: list[FlatVar], index: FlatVar, z: IntVar
) -> MatrixElement:
    """The propagator for `array[index] == z`. A pair of a row and a column that the equation rules
    out gets an entry that z cannot equal."""
    root, weights = index.root(), dict(zip(equation.variables, equation.weights, strict=True))
    divisor = weights.pop(root)
    (first, down), (second, across) = weights.items()
    row, column = terms.root_var(first), terms.root_var(second)
    (top, bottom), (left, right) = row.bounds(), column.bounds()
    axes = Axis(row, right - left + 1), Axis(column, 1)
    entries: list[IntVar] = []
    for a in range(top, bottom + 1):
        terms.store.spend(10 * (right - left + 1))
        for b in range(left, right + 1):
            value, rest = divmod(equation.total - down * a - across * b, divisor)
            if rest or not root.contains(value):
                entries.append(terms.encoder.constant(z.top + 1))
            else:
                place = index.scale * value + index.offset
                entries.append(terms.var(array[min(max(place, 0), len(array) - 1)]))
    return MatrixElement(entries, axes[0], axes[1], z)
