"""Models, the options of a search, and what it gives back."""
