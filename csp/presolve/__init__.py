"""Presolve: passes that rewrite a flat program into one that is quicker to search."""
