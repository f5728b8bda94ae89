"""Writes a model as FlatZinc. `export.py` has the steps in order."""
