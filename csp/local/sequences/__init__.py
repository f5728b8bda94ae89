"""The neighbourhoods that keep a permutation or a tour whole."""
