"""Colour a graph so that neighbours differ, with the fewest colours: `solve(read("map.col"))`."""

from problems.coloring.definition import Coloring, model, solve
from problems.coloring.dimacs import parse, read
from problems.coloring.graph import Graph

__all__ = ["Coloring", "Graph", "model", "parse", "read", "solve"]
