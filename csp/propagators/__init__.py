"""The built-in propagators, one family a file."""
