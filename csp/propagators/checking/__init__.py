"""Propagators for a constraint that is known only by a test of whole assignments."""
