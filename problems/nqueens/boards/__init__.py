"""Checking, reading and drawing boards."""
