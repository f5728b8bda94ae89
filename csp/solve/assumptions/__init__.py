"""Solving under assumptions, on one store that keeps what it learns between searches."""
