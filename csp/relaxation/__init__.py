"""The linear relaxation. HiGHS solves it in floats, and each pruning is proved in integers."""
