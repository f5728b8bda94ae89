"""How many boards there are."""
