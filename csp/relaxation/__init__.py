"""The linear relaxation. It is solved in floats, and each pruning is proved in integers."""
