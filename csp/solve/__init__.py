"""Running a search on a problem: `optimise` and `enumerate`, and what they report."""
