"""The parts of N-Queens that mypyc compiles together with the engine."""
