"""Which variable to branch on, and how to divide its values."""
