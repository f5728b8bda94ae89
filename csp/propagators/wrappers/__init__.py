"""Propagators that wrap another one, and decide when it runs."""
