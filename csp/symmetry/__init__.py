"""Finds what is interchangeable in a flat program, and keeps one of each set of like solutions."""
