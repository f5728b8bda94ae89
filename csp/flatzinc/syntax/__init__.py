"""Reads FlatZinc's text into a flat program."""
