"""Makes sure that a flat program's numbers fit the engine, as far as its constraints allow."""

from csp.engine.clock import Clock
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.lowering.form import MAGNITUDE_LIMIT


def narrow_to_fit(program: Program, clock: Clock) -> None:
    """For a program that is not to be presolved: simplify it only if a range is too large, and
    then as little as it takes. `x * y` is in range if another rule keeps `x` and `y` small."""
    if is_within_range(program):
        return
    from csp.presolve import pipeline

    pipeline.find_bounds(program, clock)
    if not is_within_range(program):
        pipeline.presolve(program, clock)


def is_within_range(program: Program) -> bool:
    """Whether each variable, and the terms of each sum, stay within the engine's integers."""
    if program.is_infeasible:
        return True
    largest = max((_size(x) for x in program.variables if not x.has_labels), default=0)
    return largest <= INTEGER_LIMIT and all(
        largest * sum(map(abs, item.weights)) < MAGNITUDE_LIMIT
        or _magnitude(item) < MAGNITUDE_LIMIT
        for item in program.items
        if isinstance(item, Linear)
    )


def _size(x: FlatVar) -> int:
    return max(-x.least(), x.most())


def _magnitude(item: Linear) -> int:
    return sum(abs(w) * _size(x) for w, x in zip(item.weights, item.variables, strict=True))
