"""Constraint-based local search on the flat program."""
