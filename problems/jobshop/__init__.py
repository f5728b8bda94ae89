"""Schedule jobs on machines so that the last one ends soonest: `solve(read("shop.txt"))`."""

from problems.jobshop.makespan import Schedule, model, solve
from problems.jobshop.shop_files import parse, read

__all__ = ["Schedule", "model", "parse", "read", "solve"]
