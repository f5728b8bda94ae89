"""What each of Python's operators makes of expressions.

`Expression` cannot import its own subclasses, so it looks their constructors up in two tables.
"""

from functools import partial

from csp.expressions import logic, scaling, sums
from csp.expressions.comparison import MEANINGS, Comparison
from csp.expressions.expression import ARITHMETIC, CONDITIONS
from csp.expressions.membership import is_in
from csp.expressions.truths import as_constraint

ARITHMETIC.update(
    {"+": sums.add, "scale": sums.scale, "/": sums.divide},
    **{"*": scaling.multiply, "**": scaling.power, "//": scaling.homogeneous("//", 0)},
    **{symbol: scaling.homogeneous(symbol, 1) for symbol in ("%", "abs")},
)
CONDITIONS.update(
    {"&": logic.And.joining, "|": logic.Or.joining, "^": logic.Xor.joining, "in": is_in},
    **{"~": lambda thing: logic.Not(as_constraint(thing))},
    **{symbol: partial(Comparison, symbol) for symbol in MEANINGS},
)
