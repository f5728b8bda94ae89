"""The searches of a course on constraints, on any model, and counted as the textbooks count."""
