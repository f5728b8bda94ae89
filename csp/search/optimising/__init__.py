"""Finding one solution or the best, by rounds of the search loop."""
