"""From a problem to a store: flatten, presolve and lower."""
