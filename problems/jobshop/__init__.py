"""Schedule jobs on machines so that the last one ends soonest: `solve(read("shop.txt"))`."""

from problems.jobshop.definition import Schedule, model, solve
from problems.jobshop.reading import parse, read

__all__ = ["Schedule", "model", "parse", "read", "solve"]
