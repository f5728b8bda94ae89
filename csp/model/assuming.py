"""What `assume=` takes."""

from collections.abc import Mapping
from typing import Any

from csp.expressions.expression import Expression
from csp.expressions.truths import as_constraints
from csp.model.problem import Rule


def assumed(picks: Any) -> list[Rule]:
    """Constraints, nested at will, or a dictionary of values as `hint` takes it."""
    if isinstance(picks, Mapping) and any(isinstance(key, Expression) for key in picks):
        picks = [x == value for x, value in picks.items()]
    return [Rule(None, each) for each in as_constraints([] if picks is None else [picks])]
