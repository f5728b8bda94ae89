"""The flat program's total functions, by way of FlatZinc's, which are partial and truncate."""

from csp.constraints.bases import at_least_zero, product_with
from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.linear_sum import LinearSum
from csp.flat.program import Program


def floor_division(program: Program, name: str, x: FlatVar, y: FlatVar) -> FlatVar:
    """`x // y` or `x % y`, and 0 if `y` is."""
    is_zero = program.equality(y, program.constant(0))
    y = _sum(program, y, 1, is_zero)
    rest = program.constant(0)
    if name == "%" or min(x.least(), y.least()) < 0:
        rest = program.function("mod", [x, y])
    # Truncating has rounded up where the remainder and the divisor differ in sign.
    signs = [[_has_sign(program, rest, sign), _has_sign(program, y, -sign)] for sign in (1, -1)]
    is_rounded_up = program.any_of(list(map(program.all_of, signs)))
    if name == "%":
        return _sum(program, rest, 1, product_with(program, y, is_rounded_up))
    quotient = _sum(program, program.function("div", [x, y]), -1, is_rounded_up)
    return product_with(program, quotient, program.negation(is_zero))


def power(program: Program, x: FlatVar, y: FlatVar) -> FlatVar:
    """`x ** y`, and 0 if `y` is negative."""
    if y.is_fixed() and y.least() > 0:  # by squaring, since not every solver has `int_pow`
        result = x
        for digit in f"{y.least():b}"[1:]:
            result = program.function("*", [result, result])
            result = program.function("*", [result, x]) if digit == "1" else result
        return result
    is_natural = program.negation(_has_sign(program, y, -1))
    return product_with(
        program, program.function("pow", [x, at_least_zero(program, y)]), is_natural
    )


def _has_sign(program: Program, x: FlatVar, sign: int) -> FlatVar:
    return program.reified(Linear([-sign], [x], Relation.LE, -1))


def _sum(program: Program, x: FlatVar, weight: int, y: FlatVar) -> FlatVar:
    terms = LinearSum()
    terms.add(1, x)
    terms.add(weight, y)
    return program.variable_for(terms)
