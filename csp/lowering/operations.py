"""Chooses the propagators for a product, a quotient, a remainder, a power or an `abs`."""

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted
from csp.engine.structure import Lookup
from csp.flat.flat_var import FlatVar
from csp.flat.images import OPERATIONS
from csp.lowering.encoder import Encoder
from csp.lowering.form import Form
from csp.lowering.terms import Terms
from csp.propagators.absolute import Absolute
from csp.propagators.element import ConstantElement
from csp.propagators.nonlinear import Arithmetic, Operation, limited
from csp.propagators.product import Product, is_natural_product

LARGEST_DIVIDEND = 1 << 58  # in size, so that the terms of its equation stay in range


def post_operation(terms: Terms, name: str, first: FlatVar, second: FlatVar, z: IntVar) -> None:
    encoder = terms.encoder
    if name == "abs":
        first.root()  # which also makes `first.scale` relative to its root
        operand = terms.shifted(terms.program.view(first, -1, 0) if first.scale == -1 else first)
        if operand.var is not z:
            encoder.post(Absolute(operand, z))
            return
    x, y = terms.var(first), terms.var(second)
    if name == "*" and x is y:
        name, y = "**", encoder.constant(2)
    if name == "*" and is_boolean(x) and is_boolean(y) and is_boolean(z):
        post_conjunction(encoder, x, y, z)
    elif name == "*" and is_natural_product(x, y, z):
        encoder.post(Product(x, y, z))
    elif y.is_fixed() and x.bits and x is not z and z.size() <= x.max - x.min + 1:
        post_tabulated(encoder, OPERATIONS[name], x, y.min, z)
    elif is_floor_division(name, x, y, z):
        post_division(encoder, x, y.min, z, name == "//" or name == "div")
    else:
        encoder.post(Arithmetic(OPERATIONS[name], x, y, z))


def is_boolean(x: IntVar) -> bool:
    return x.min >= 0 and x.max <= 1


def post_conjunction(encoder: Encoder, x: IntVar, y: IntVar, z: IntVar) -> None:
    a, b, both = Atom(x, Relation.GE, 1), Atom(y, Relation.GE, 1), Atom(z, Relation.GE, 1)
    encoder.add_clause([~a, ~b, both])
    encoder.add_clause([a, ~both])
    encoder.add_clause([b, ~both])


def post_tabulated(encoder: Encoder, operation: Operation, x: IntVar, y: int, z: IntVar) -> None:
    low, high = x.bounds()
    results = [operation.image(v, v, y, y)[0] for v in range(low, high + 1)]
    post_lookup(encoder, ConstantElement([limited(r) for r in results], Shifted(x, -low), z, False))


def post_lookup(encoder: Encoder, element: ConstantElement) -> None:
    encoder.post(element)
    encoder.post(Lookup(element.index, element.places, element.z))


def is_floor_division(name: str, x: IntVar, y: IntVar, z: IntVar) -> bool:
    """Whether it divides by a positive constant, and rounds down."""
    rounds_down = name in ("//", "%") or (name in ("div", "mod") and x.min >= 0)
    is_in_range = max(max(-x.min, x.max), y.max) <= LARGEST_DIVIDEND
    return rounds_down and y.is_fixed() and y.min > 0 and is_in_range and x is not z


def post_division(encoder: Encoder, x: IntVar, divisor: int, z: IntVar, is_quotient: bool) -> None:
    """Post a quotient or a remainder z as the equation `x == divisor * quotient + remainder`."""
    low, high = x.bounds()
    quotients, remainders = (low // divisor, high // divisor), (0, divisor - 1)
    first, last = quotients if is_quotient else remainders
    if not encoder.store.clamp(z, first, last):
        encoder.add_clause([])
        return
    first, last = remainders if is_quotient else quotients
    other = encoder.store.new_var(first, last)
    form = Form(encoder)
    form.add_term(-1, x)
    form.add_term(divisor, z if is_quotient else other)
    form.add_term(1, other if is_quotient else z)
    form.enforce(Relation.EQ, None)
