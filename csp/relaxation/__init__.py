"""The linear relaxation. HiGHS advises in floats, and only integers decide."""
