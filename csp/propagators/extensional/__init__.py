"""Propagators for constraints that list their rows, or the steps of an automaton."""
