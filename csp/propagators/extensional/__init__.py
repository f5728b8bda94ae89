"""Propagators for constraints that list their rows."""
