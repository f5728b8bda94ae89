"""Propagators for tasks that share a machine or a resource."""
