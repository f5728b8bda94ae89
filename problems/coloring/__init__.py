"""Colour a graph so that neighbours differ, with the fewest colours: `solve(read("map.col"))`."""

from problems.coloring.graph import Graph
from problems.coloring.reading import parse, read
from problems.coloring.solving import Coloring, model, solve

__all__ = ["Coloring", "Graph", "model", "parse", "read", "solve"]
