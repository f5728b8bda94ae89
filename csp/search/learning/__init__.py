"""Lazy clause generation: conflict analysis, nogoods and backjumping."""
