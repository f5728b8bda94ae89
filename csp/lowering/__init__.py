"""Lowering: the one route from a flat program to a store."""
