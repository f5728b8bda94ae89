"""One board, however large."""
