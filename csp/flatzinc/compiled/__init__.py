"""What runs once for each character, constraint or printed value. mypyc compiles it."""
