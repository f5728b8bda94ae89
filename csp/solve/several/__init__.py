"""More than one good solution: the best few, and the trade-offs between objectives."""
