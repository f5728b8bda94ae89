"""Schedule jobs on machines so that the last one ends soonest: `solve(read("shop.txt"))`."""

from problems.jobshop.reading import parse, read
from problems.jobshop.solving import Schedule, model, solve

__all__ = ["Schedule", "model", "parse", "read", "solve"]
