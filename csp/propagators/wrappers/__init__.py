"""Propagators that run another one on their own terms."""
