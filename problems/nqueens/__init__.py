"""N-Queens: place n queens on an n by n board so that none attacks another."""

import csp  # noqa: F401 (first: it decides whether compiled modules are loaded)
from problems.nqueens.counting import count
from problems.nqueens.listing import solutions, solve
from problems.nqueens.methods import METHODS

__all__ = ["METHODS", "count", "solutions", "solve"]
