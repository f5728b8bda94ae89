"""A sum that a front end is putting together."""

from typing import final

from mypy_extensions import i64

from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


@final
class LinearSum:
    def __init__(self) -> None:
        self.weights: list[int] = []
        self.variables: list[FlatVar] = []
        self.constant = 0

    def add(self, weight: int, x: FlatVar) -> None:
        self.weights.append(weight)
        self.variables.append(x)

    def compared_with_zero(self, relation: i64) -> Linear:
        item = Linear(self.weights, self.variables, relation, -self.constant)
        item.normalise()
        return item
