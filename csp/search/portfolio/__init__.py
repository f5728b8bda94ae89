"""Finding one solution or the best, by a portfolio of searches that take turns."""
